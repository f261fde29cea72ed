/* Preloaded, it makes the real RDMA device that BAD_CARD names change one byte
 * of each large message before sending it, as a card with bad memory would. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE_BYTES = 30000 };

static int (*real_post_send)(struct ibv_qp *, struct ibv_send_wr *,
                             struct ibv_send_wr **);

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *first,
                     struct ibv_send_wr **refused) {
  for (struct ibv_send_wr *work = first; work; work = work->next) {
    struct ibv_sge *last = &work->sg_list[work->num_sge - 1];
    if (last->length > LARGE_BYTES) ((char *)last->addr)[last->length - 1] ^= 1;
  }
  return real_post_send(qp, first, refused);
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
  struct ibv_context *card = id->verbs;
  if (!strcmp(card->device->name, getenv("BAD_CARD")) && !real_post_send) {
    real_post_send = card->ops.post_send;
    card->ops.post_send = post_send;
  }
  int (*real_accept)(struct rdma_cm_id *, struct rdma_conn_param *) =
      dlsym(dlopen("librdmacm.so.1", RTLD_LAZY), "rdma_accept");
  return real_accept(id, parameters);
}

/* An RDMA card that moves no payload and completes at once, for measuring the
 * host's own cost. Preloaded, it stands in for librdmacm and libibverbs, and
 * connects the ids of one process. It delivers only the headers of the stream
 * and of its frames. With NULL_CARD_PINS, registering faults the pages in, as a
 * driver would.
 *
 * For tests: NULL_CARD_TRACE prints what was asked of it, NULL_CARD_SYSFS names
 * its folder, NULL_CARD_STRICT refuses relaxed ordering, and NULL_CARD_ERRNO is
 * what every send returns.
 *
 * Like the least forgiving providers, it aborts if a queue pair is destroyed
 * while its queue is polled or has its completions, under NULL_CARD_TRACE. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <rdma/rdma_cma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#undef ibv_reg_mr
#define NEW(type) ((struct type *)calloc(1, sizeof(struct type)))
#define TRACE(...) (getenv("NULL_CARD_TRACE") && fprintf(stderr, __VA_ARGS__))

enum { RECEIVES = 64, STREAM_HEADER = 16, FRAME_LENGTHS = 8, VECTORS = 16 };
enum { POPULATE_READ = 22, POPULATE_WRITE = 23, POLICY_OF_ADDRESS = 2 };

struct event {
  struct rdma_cm_event base;
  struct event *next;
};

struct channel {
  struct rdma_event_channel base;
  struct event *events;
};

struct queue {
  struct ibv_cq base;
  struct ibv_wc *ring;
  unsigned long read, written;
  int armed;
  /* With NULL_CARD_TRACE a poll lingers, so that an overlap is likely. */
  volatile int polled;
};

struct notifier {
  struct ibv_comp_channel base;
  struct queue *queue;
};

struct pair {
  struct ibv_qp base;
  struct id *id;
  struct ibv_sge receives[RECEIVES];
  uint64_t tags[RECEIVES];
  unsigned used, posted;
  /* Where the stream of sent frames stands. */
  uint32_t lengths[2], header_seen, payload_left;
};

struct id {
  struct rdma_cm_id base;
  struct id *peer;
  int port, remote_port;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct id *listeners[1 << 16];
static int last_port = 1000, send_error, lingers;
static struct ibv_device device;
static struct ibv_context card;

/* Work and completions. The lock is held, except to ring. */

/* Returns the descriptor to ring, or -1. */
static int complete(struct ibv_qp *qp, struct ibv_cq *cq, uint64_t tag,
                    uint32_t bytes, enum ibv_wc_status status) {
  struct queue *queue = (struct queue *)cq;
  if (queue->written - queue->read == (unsigned long)cq->cqe) {
    fputs("null card: a completion queue overflowed\n", stderr);
    abort();
  }
  queue->ring[queue->written++ % cq->cqe] = (struct ibv_wc){
      .wr_id = tag, .byte_len = bytes, .status = status, .qp_num = qp->qp_num};
  int armed = queue->armed;
  queue->armed = 0;
  return armed ? cq->channel->fd : -1;
}

static void copy_frame_headers(struct pair *pair, char *from, char *to,
                               uint32_t bytes) {
  for (uint32_t at = 0; at < bytes;) {
    if (pair->payload_left) {
      uint32_t skip = bytes - at;
      if (skip > pair->payload_left) skip = pair->payload_left;
      pair->payload_left -= skip;
      at += skip;
      continue;
    }
    if (pair->header_seen < FRAME_LENGTHS) {
      ((char *)pair->lengths)[pair->header_seen] = from[at];
    }
    to[at] = from[at];
    at++;
    if (++pair->header_seen > FRAME_LENGTHS &&
        pair->header_seen == ntohl(pair->lengths[0])) {
      pair->header_seen = 0;
      pair->payload_left = ntohl(pair->lengths[1]);
    }
  }
}

static uint32_t deliver(struct pair *pair, struct ibv_send_wr *work, char *to) {
  uint32_t bytes = 0;
  memcpy(to, (char *)work->sg_list[0].addr, STREAM_HEADER);
  for (int i = 0; i < work->num_sge; i++) {
    uint32_t skip = i ? 0 : STREAM_HEADER;
    copy_frame_headers(pair, (char *)work->sg_list[i].addr + skip,
                       to + bytes + skip, work->sg_list[i].length - skip);
    bytes += work->sg_list[i].length;
  }
  return bytes;
}

static int post_send(struct ibv_qp *qp, struct ibv_send_wr *work,
                     struct ibv_send_wr **refused) {
  if (send_error) return send_error;
  struct pair *pair = (struct pair *)qp;
  int near = -1, far = -1;
  pthread_mutex_lock(&lock);
  struct pair *peer =
      pair->id->peer ? (struct pair *)pair->id->peer->base.qp : NULL;
  for (; work; work = work->next) {
    if (!peer || peer->base.state == IBV_QPS_ERR) {
      int bell = complete(qp, qp->send_cq, work->wr_id, 0, IBV_WC_WR_FLUSH_ERR);
      if (bell >= 0) near = bell;
      continue;
    }
    unsigned slot = peer->used++ % RECEIVES;
    uint32_t bytes = deliver(pair, work, (char *)peer->receives[slot].addr);
    int bell =
        complete(&peer->base, peer->base.recv_cq, peer->tags[slot], bytes, 0);
    if (bell >= 0) far = bell;
    bell = complete(qp, qp->send_cq, work->wr_id, 0, 0);
    if (bell >= 0) near = bell;
  }
  pthread_mutex_unlock(&lock);
  if (far >= 0) eventfd_write(far, 1);
  if (near >= 0) eventfd_write(near, 1);
  return 0;
}

static int post_recv(struct ibv_qp *qp, struct ibv_recv_wr *work,
                     struct ibv_recv_wr **refused) {
  struct pair *pair = (struct pair *)qp;
  pthread_mutex_lock(&lock);
  for (; work; work = work->next) {
    pair->receives[pair->posted % RECEIVES] = work->sg_list[0];
    pair->tags[pair->posted++ % RECEIVES] = work->wr_id;
  }
  pthread_mutex_unlock(&lock);
  return 0;
}

static int poll_cq(struct ibv_cq *cq, int most, struct ibv_wc *into) {
  struct queue *queue = (struct queue *)cq;
  int count = 0;
  if (lingers) {
    queue->polled = 1;
    usleep(200);
    queue->polled = 0;
  }
  pthread_mutex_lock(&lock);
  while (count < most && queue->read < queue->written) {
    into[count++] = queue->ring[queue->read++ % cq->cqe];
  }
  pthread_mutex_unlock(&lock);
  return count;
}

static int req_notify_cq(struct ibv_cq *cq, int solicited) {
  pthread_mutex_lock(&lock);
  ((struct queue *)cq)->armed = 1;
  pthread_mutex_unlock(&lock);
  return 0;
}

__attribute__((constructor)) static void plug_in(void) {
  const char *sysfs = getenv("NULL_CARD_SYSFS");
  snprintf(device.ibdev_path, sizeof device.ibdev_path, "%s",
           sysfs ? sysfs : "/nowhere");
  lingers = getenv("NULL_CARD_TRACE") != NULL;
  if (getenv("NULL_CARD_ERRNO")) send_error = atoi(getenv("NULL_CARD_ERRNO"));
  card = (struct ibv_context){.device = &device,
                              .async_fd = eventfd(0, EFD_CLOEXEC),
                              .num_comp_vectors = VECTORS,
                              .ops = {.post_send = post_send,
                                      .post_recv = post_recv,
                                      .poll_cq = poll_cq,
                                      .req_notify_cq = req_notify_cq}};
}

/* libibverbs */

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) {
  return NEW(ibv_pd);
}

int ibv_dealloc_pd(struct ibv_pd *pd) {
  free(pd);
  return 0;
}

static struct ibv_mr *pin(void *at, size_t bytes, unsigned access) {
  uintptr_t within = (uintptr_t)at % getpagesize();
  if (getenv("NULL_CARD_PINS") &&
      madvise(
          (char *)at - within, bytes + within,
          access & IBV_ACCESS_LOCAL_WRITE ? POPULATE_WRITE : POPULATE_READ)) {
    return NULL;
  }
  int policy = -1;
  if (getenv("NULL_CARD_TRACE")) {
    syscall(SYS_get_mempolicy, &policy, NULL, 0L, at, (long)POLICY_OF_ADDRESS);
  }
  TRACE("null card: access %#x, memory policy %d\n", access, policy);
  if (access & IBV_ACCESS_LOCAL_WRITE && bytes % (2 << 20) == 0) {
    TRACE("null card: %lu past a huge page\n", (uintptr_t)at % (2 << 20));
  }
  struct ibv_mr *mr = NEW(ibv_mr);
  *mr = (struct ibv_mr){.addr = at, .length = bytes};
  return mr;
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *at, size_t bytes,
                          int access) {
  return pin(at, bytes, access);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *at, size_t bytes,
                                uint64_t iova, unsigned access) {
  errno = EINVAL;
  return getenv("NULL_CARD_STRICT") ? NULL : pin(at, bytes, access);
}

int ibv_dereg_mr(struct ibv_mr *mr) {
  free(mr);
  return 0;
}

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
  struct notifier *notifier = NEW(notifier);
  notifier->base.fd = eventfd(0, EFD_CLOEXEC);
  return &notifier->base;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) {
  close(channel->fd);
  free(channel);
  return 0;
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int entries,
                             void *user, struct ibv_comp_channel *channel,
                             int vector) {
  TRACE("null card: %d completions on vector %d\n", entries, vector);
  struct queue *queue = NEW(queue);
  queue->base.context = context;
  queue->base.channel = channel;
  queue->base.cqe = entries;
  queue->ring = calloc(entries, sizeof(struct ibv_wc));
  ((struct notifier *)channel)->queue = queue;
  return &queue->base;
}

int ibv_destroy_cq(struct ibv_cq *cq) {
  free(((struct queue *)cq)->ring);
  free(cq);
  return 0;
}

int ibv_get_cq_event(struct ibv_comp_channel *channel, struct ibv_cq **cq,
                     void **user) {
  eventfd_t rings;
  *cq = &((struct notifier *)channel)->queue->base;
  return eventfd_read(channel->fd, &rings);
}

void ibv_ack_cq_events(struct ibv_cq *cq, unsigned count) {}

/* librdmacm */

/* With the lock held. */
static void raise_event(struct id *id, enum rdma_cm_event_type type,
                        struct id *listener) {
  struct channel *channel = (struct channel *)id->base.channel;
  struct event **last = &channel->events;
  while (*last) last = &(*last)->next;
  *last = NEW(event);
  (*last)->base = (struct rdma_cm_event){
      .id = &id->base, .listen_id = (void *)listener, .event = type};
  eventfd_write(channel->base.fd, 1);
}

static int answer(struct rdma_cm_id *id, enum rdma_cm_event_type type) {
  pthread_mutex_lock(&lock);
  raise_event((struct id *)id, type, NULL);
  pthread_mutex_unlock(&lock);
  return 0;
}

struct rdma_event_channel *rdma_create_event_channel(void) {
  struct channel *channel = NEW(channel);
  channel->base.fd = eventfd(0, EFD_CLOEXEC);
  return &channel->base;
}

void rdma_destroy_event_channel(struct rdma_event_channel *channel) {
  close(channel->fd);
  free(channel);
}

int rdma_get_cm_event(struct rdma_event_channel *base,
                      struct rdma_cm_event **into) {
  struct channel *channel = (struct channel *)base;
  eventfd_t rings;
  pthread_mutex_lock(&lock);
  struct event *event = channel->events;
  if (event) {
    channel->events = event->next;
  } else {
    eventfd_read(base->fd, &rings);
  }
  pthread_mutex_unlock(&lock);
  *into = (struct rdma_cm_event *)event;
  errno = EAGAIN;
  return event ? 0 : -1;
}

int rdma_ack_cm_event(struct rdma_cm_event *event) {
  free(event);
  return 0;
}

int rdma_create_id(struct rdma_event_channel *channel, struct rdma_cm_id **id,
                   void *user, enum rdma_port_space space) {
  *id = &NEW(id)->base;
  (*id)->channel = channel;
  (*id)->verbs = &card;
  (*id)->port_num = 1;
  return 0;
}

int rdma_destroy_id(struct rdma_cm_id *base) {
  struct id *id = (struct id *)base;
  pthread_mutex_lock(&lock);
  if (listeners[id->port] == id) listeners[id->port] = NULL;
  if (id->peer) {
    id->peer->peer = NULL;
    raise_event(id->peer, RDMA_CM_EVENT_DISCONNECTED, NULL);
  }
  for (struct event **at = &((struct channel *)base->channel)->events; *at;) {
    struct event *event = *at;
    if (event->base.id == base) {
      *at = event->next;
      free(event);
    } else {
      at = &event->next;
    }
  }
  pthread_mutex_unlock(&lock);
  free(id);
  return 0;
}

int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *address) {
  return 0;
}

int rdma_set_option(struct rdma_cm_id *id, int level, int name, void *value,
                    size_t bytes) {
  return 0;
}

int rdma_listen(struct rdma_cm_id *base, int backlog) {
  struct id *id = (struct id *)base;
  pthread_mutex_lock(&lock);
  listeners[id->port = ++last_port] = id;
  pthread_mutex_unlock(&lock);
  return 0;
}

__be16 rdma_get_src_port(struct rdma_cm_id *id) {
  return htons(((struct id *)id)->port);
}

int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *from,
                      struct sockaddr *to, int timeout_ms) {
  ((struct id *)id)->remote_port = ntohs(((struct sockaddr_in *)to)->sin_port);
  return answer(id, RDMA_CM_EVENT_ADDR_RESOLVED);
}

int rdma_resolve_route(struct rdma_cm_id *id, int timeout_ms) {
  return answer(id, RDMA_CM_EVENT_ROUTE_RESOLVED);
}

int rdma_create_qp(struct rdma_cm_id *id, struct ibv_pd *pd,
                   struct ibv_qp_init_attr *attributes) {
  struct pair *pair = NEW(pair);
  static uint32_t last_number;
  pair->base.qp_num = __sync_add_and_fetch(&last_number, 1);
  pair->base.context = &card;
  pair->base.send_cq = attributes->send_cq;
  pair->base.recv_cq = attributes->recv_cq;
  pair->id = (struct id *)id;
  id->qp = &pair->base;
  return 0;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *to, int mask) {
  struct pair *pair = (struct pair *)qp;
  int near = -1;
  pthread_mutex_lock(&lock);
  qp->state = to->qp_state;
  while (pair->used != pair->posted) {
    int bell = complete(qp, qp->recv_cq, pair->tags[pair->used++ % RECEIVES], 0,
                        IBV_WC_WR_FLUSH_ERR);
    if (bell >= 0) near = bell;
  }
  pthread_mutex_unlock(&lock);
  if (near >= 0) eventfd_write(near, 1);
  return 0;
}

int ibv_destroy_qp(struct ibv_qp *qp) {
  struct queue *queue = (struct queue *)qp->recv_cq;
  pthread_mutex_lock(&lock);
  int unsafe = queue->polled;
  for (unsigned long at = queue->read; at < queue->written; at++) {
    unsafe |= queue->ring[at % queue->base.cqe].qp_num == qp->qp_num;
  }
  if (unsafe && lingers) {
    fputs("null card: a queue pair was destroyed under its completions\n",
          stderr);
    abort();
  }
  TRACE("null card: destroyed a queue pair\n");
  ((struct pair *)qp)->id->base.qp = NULL;
  free(qp);
  pthread_mutex_unlock(&lock);
  return 0;
}

/* The latest release's way. */
void rdma_destroy_qp(struct rdma_cm_id *id) { ibv_destroy_qp(id->qp); }

int rdma_reject(struct rdma_cm_id *base, const void *data, uint8_t bytes) {
  struct id *id = (struct id *)base;
  pthread_mutex_lock(&lock);
  if (id->peer) {
    raise_event(id->peer, RDMA_CM_EVENT_REJECTED, NULL);
    id->peer->peer = NULL;
    id->peer = NULL;
  }
  pthread_mutex_unlock(&lock);
  return 0;
}

int rdma_connect(struct rdma_cm_id *base, struct rdma_conn_param *parameters) {
  struct id *id = (struct id *)base;
  pthread_mutex_lock(&lock);
  struct id *listener = listeners[id->remote_port];
  if (listener) {
    rdma_create_id(listener->base.channel, (struct rdma_cm_id **)&id->peer,
                   NULL, RDMA_PS_TCP);
    id->peer->peer = id;
    raise_event(id->peer, RDMA_CM_EVENT_CONNECT_REQUEST, listener);
  } else {
    raise_event(id, RDMA_CM_EVENT_REJECTED, NULL);
  }
  pthread_mutex_unlock(&lock);
  return 0;
}

int rdma_accept(struct rdma_cm_id *base, struct rdma_conn_param *parameters) {
  struct id *id = (struct id *)base;
  pthread_mutex_lock(&lock);
  if (id->peer) raise_event(id->peer, RDMA_CM_EVENT_ESTABLISHED, NULL);
  raise_event(id, RDMA_CM_EVENT_ESTABLISHED, NULL);
  pthread_mutex_unlock(&lock);
  return 0;
}

int rdma_disconnect(struct rdma_cm_id *id) { return 0; }

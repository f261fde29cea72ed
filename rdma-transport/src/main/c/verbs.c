/* The native half of NativeVerbs.java. Handles are pointers; every decision is
 * made in Java. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <netinet/in.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The oldest version, so that a jar built on a new host loads on an old one. */
#if defined(__GLIBC__) && defined(__x86_64__)
__asm__(".symver dlsym,dlsym@GLIBC_2.2.5");
#elif defined(__GLIBC__) && defined(__aarch64__)
__asm__(".symver dlsym,dlsym@GLIBC_2.17");
#endif

#define NATIVE(type, name, ...)                                             \
  JNIEXPORT type JNICALL Java_io_multirail_rdma_builtin_NativeVerbs_##name( \
      JNIEnv *env, jclass owner, ##__VA_ARGS__)
#define AS(type, handle) ((struct type *)(intptr_t)(handle))
#define ID(handle) AS(rdma_cm_id, handle)

/* These match NativeVerbs. */
enum { MAX_BATCH = 64, FIELDS = 3 };
enum { EVENT_READY = 1, COMPLETION_READY = 2, ASYNC_READY = 4 };

/* The kernel's numbers, which older headers lack. */
enum { OPTION_ACK_TIMEOUT = 3, RELAXED_ORDERING = 1 << 20, PREFER_NODE = 1 };

/* In a request: "I can be put off". In a reject: "try again". */
static const char MARK[4] = {'M', 'R', 'b', '1'};

enum { HUGE_PAGE_BYTES = 2 << 20 };

static void fail(JNIEnv *env, const char *call, int error) {
  char text[256];
  snprintf(text, sizeof text, "%s: %s", call, strerror(error));
  const char *name = "java/io/IOException";
  if (error == EADDRINUSE) name = "java/net/BindException";
  if (error == ENOMEM)
    name = "io/multirail/rdma/verbs/OutOfPinnedMemoryException";
  jclass type = (*env)->FindClass(env, name);
  if (type) (*env)->ThrowNew(env, type, text);
}

/* For calls that return -1 and set errno, or return the error number, which
 * cxgb4 negates. */
static void check(JNIEnv *env, const char *call, int result) {
  if (result) fail(env, call, result == -1 ? errno : abs(result));
}

static jlong created(JNIEnv *env, const char *call, void *object) {
  if (!object) fail(env, call, errno);
  return (intptr_t)object;
}

static void unblock(int fd) {
  fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_NONBLOCK);
}

union address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};

static union address address_of(JNIEnv *env, jbyteArray ip, jint scope,
                                jint port) {
  union address address;
  memset(&address, 0, sizeof address);
  if ((*env)->GetArrayLength(env, ip) == 4) {
    address.v4.sin_family = AF_INET;
    address.v4.sin_port = htons(port);
    (*env)->GetByteArrayRegion(env, ip, 0, 4, (jbyte *)&address.v4.sin_addr);
  } else {
    address.v6.sin6_family = AF_INET6;
    address.v6.sin6_port = htons(port);
    address.v6.sin6_scope_id = scope;
    (*env)->GetByteArrayRegion(env, ip, 0, 16, (jbyte *)&address.v6.sin6_addr);
  }
  return address;
}

/* Connection management */

NATIVE(jlong, createEventChannel) {
  struct rdma_event_channel *channel = rdma_create_event_channel();
  if (channel) unblock(channel->fd);
  return created(env, "rdma_create_event_channel", channel);
}

NATIVE(void, destroyEventChannel, jlong channel) {
  rdma_destroy_event_channel(AS(rdma_event_channel, channel));
}

NATIVE(jboolean, nextEvent, jlong channel, jlongArray into) {
  struct rdma_cm_event *event;
  if (rdma_get_cm_event(AS(rdma_event_channel, channel), &event)) {
    if (errno != EAGAIN) fail(env, "rdma_get_cm_event", errno);
    return JNI_FALSE;
  }
  struct rdma_conn_param *said = &event->param.conn;
  int marked = said->private_data && said->private_data_len >= sizeof MARK &&
               !memcmp(said->private_data, MARK, sizeof MARK);
  jlong fields[] = {event->event, event->status, (intptr_t)event->id,
                    (intptr_t)event->listen_id, marked};
  rdma_ack_cm_event(event);
  (*env)->SetLongArrayRegion(env, into, 0, 5, fields);
  return JNI_TRUE;
}

NATIVE(jlong, createBoundId, jlong channel, jbyteArray ip, jint scope,
       jint port) {
  union address local = address_of(env, ip, scope, port);
  struct rdma_cm_id *id;
  if (rdma_create_id(AS(rdma_event_channel, channel), &id, NULL, RDMA_PS_TCP)) {
    fail(env, "rdma_create_id", errno);
    return 0;
  }
  /* Binding to a loopback address succeeds without choosing a device. */
  int error = rdma_bind_addr(id, &local.any) ? errno : id->verbs ? 0 : ENODEV;
  if (error) {
    rdma_destroy_id(id);
    fail(env, "rdma_bind_addr", error);
    return 0;
  }
  return (intptr_t)id;
}

NATIVE(void, stop, jlong id) {
  struct ibv_qp_attr error = {.qp_state = IBV_QPS_ERR};
  if (!ID(id)->qp) return;
  rdma_disconnect(ID(id));
  ibv_modify_qp(ID(id)->qp, &error, IBV_QP_STATE);
}

NATIVE(jboolean, destroyId, jlong id) {
  int error = 0;
  if (ID(id)->qp) {
    rdma_disconnect(ID(id)); /* fails harmlessly unless connected */
    error = abs(ibv_destroy_qp(ID(id)->qp));
    ID(id)->qp = NULL;
  }
  rdma_destroy_id(ID(id));
  /* EIO: the card was removed, and the kernel has destroyed all that it had. */
  return !error || error == EIO;
}

NATIVE(void, putOff, jlong id) { rdma_reject(ID(id), MARK, sizeof MARK); }

NATIVE(void, setTypeOfService, jlong id, jint value) {
  uint8_t byte = value;
  check(env, "rdma_set_option",
        rdma_set_option(ID(id), RDMA_OPTION_ID, RDMA_OPTION_ID_TOS, &byte, 1));
}

/* Kernels before 5.1 refuse, and keep their own timer. */
NATIVE(void, setAckTimeout, jlong id, jint value) {
  uint8_t byte = value;
  rdma_set_option(ID(id), RDMA_OPTION_ID, OPTION_ACK_TIMEOUT, &byte, 1);
}

NATIVE(jint, listen, jlong id, jint backlog) {
  check(env, "rdma_listen", rdma_listen(ID(id), backlog));
  return ntohs(rdma_get_src_port(ID(id)));
}

NATIVE(void, resolveAddress, jlong id, jbyteArray ip, jint scope, jint port,
       jint timeout_ms) {
  union address remote = address_of(env, ip, scope, port);
  check(env, "rdma_resolve_addr",
        rdma_resolve_addr(ID(id), NULL, &remote.any, timeout_ms));
}

NATIVE(void, resolveRoute, jlong id, jint timeout_ms) {
  check(env, "rdma_resolve_route", rdma_resolve_route(ID(id), timeout_ms));
}

/* The library keeps a route unpacked, and takes one as the fabric sends it. */
NATIVE(jbyteArray, routeOf, jlong id) {
  struct ibv_sa_path_rec *from = ID(id)->route.path_rec;
  if (ID(id)->route.num_paths < 1) return (*env)->NewByteArray(env, 0);
  struct ibv_path_data to = {
      .flags = IBV_PATH_FLAG_GMP | IBV_PATH_FLAG_PRIMARY |
               IBV_PATH_FLAG_BIDIRECTIONAL,
      .path = {.dgid = from->dgid,
               .sgid = from->sgid,
               .dlid = from->dlid,
               .slid = from->slid,
               .flowlabel_hoplimit =
                   htonl(ntohl(from->flow_label) << 8 | from->hop_limit),
               .tclass = from->traffic_class,
               .reversible_numpath =
                   (from->reversible ? IBV_PATH_RECORD_REVERSIBLE : 0) | 1,
               .pkey = from->pkey,
               .qosclass_sl = htons(from->sl),
               .mtu = from->mtu_selector << 6 | from->mtu,
               .rate = from->rate_selector << 6 | from->rate,
               .packetlifetime = from->packet_life_time_selector << 6 |
                                 from->packet_life_time}};
  jbyteArray route = (*env)->NewByteArray(env, sizeof to);
  if (route) (*env)->SetByteArrayRegion(env, route, 0, sizeof to, (jbyte *)&to);
  return route;
}

NATIVE(void, useRoute, jlong id, jbyteArray route) {
  struct ibv_path_data path;
  (*env)->GetByteArrayRegion(env, route, 0, sizeof path, (jbyte *)&path);
  check(env, "rdma_set_option",
        rdma_set_option(ID(id), RDMA_OPTION_IB, RDMA_OPTION_IB_PATH, &path,
                        sizeof path));
}

NATIVE(void, createQueuePair, jlong id, jlong pd, jlong cq, jint sends,
       jint receives) {
  struct ibv_qp_init_attr attributes = {.qp_context = ID(id),
                                        .send_cq = AS(ibv_cq, cq),
                                        .recv_cq = AS(ibv_cq, cq),
                                        .cap = {.max_send_wr = sends,
                                                .max_recv_wr = receives,
                                                .max_send_sge = 2,
                                                .max_recv_sge = 1},
                                        .qp_type = IBV_QPT_RC};
  check(env, "rdma_create_qp",
        rdma_create_qp(ID(id), AS(ibv_pd, pd), &attributes));
}

/* A depth of one, because some iWARP cards open a connection with an empty
 * read. */
NATIVE(void, connect, jlong id, jint retries) {
  struct rdma_conn_param parameters = {.private_data = MARK,
                                       .private_data_len = sizeof MARK,
                                       .responder_resources = 1,
                                       .initiator_depth = 1,
                                       .retry_count = retries};
  check(env, "rdma_connect", rdma_connect(ID(id), &parameters));
}

NATIVE(void, accept, jlong id) {
  struct rdma_conn_param parameters = {.responder_resources = 1,
                                       .initiator_depth = 1};
  check(env, "rdma_accept", rdma_accept(ID(id), &parameters));
}

/* The card */

NATIVE(void, describe, jlong id, jlongArray into) {
  struct ibv_context *card = ID(id)->verbs;
  unblock(card->async_fd);
  jlong fields[] = {(intptr_t)card, ID(id)->port_num, card->num_comp_vectors};
  (*env)->SetLongArrayRegion(env, into, 0, FIELDS, fields);
}

NATIVE(jstring, sysfsFolder, jlong card) {
  return (*env)->NewStringUTF(env, AS(ibv_context, card)->device->ibdev_path);
}

NATIVE(jboolean, nextAsyncEvent, jlong card, jlongArray into) {
  struct ibv_async_event event;
  if (ibv_get_async_event(AS(ibv_context, card), &event)) {
    if (errno != EAGAIN) fail(env, "ibv_get_async_event", errno);
    return JNI_FALSE;
  }
  jlong fields[] = {event.event_type, 0};
  if (event.event_type == IBV_EVENT_CQ_ERR) {
    fields[1] = (intptr_t)event.element.cq;
  } else if (event.event_type <= IBV_EVENT_QP_ACCESS_ERR) {
    fields[1] = (intptr_t)event.element.qp->qp_context;
  } else if (event.event_type == IBV_EVENT_PORT_ERR) {
    fields[1] = event.element.port_num;
  }
  ibv_ack_async_event(&event);
  (*env)->SetLongArrayRegion(env, into, 0, 2, fields);
  return JNI_TRUE;
}

/* librdmacm owns the descriptors, and closes them some day. */
NATIVE(void, letGoOfRemovedCard, jlong card) {
  int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing < 0) return;
  dup3(nothing, AS(ibv_context, card)->async_fd, O_CLOEXEC);
  dup3(nothing, AS(ibv_context, card)->cmd_fd, O_CLOEXEC);
  close(nothing);
}

/* Memory */

NATIVE(jlong, allocateDomain, jlong id) {
  return created(env, "ibv_alloc_pd", ibv_alloc_pd(ID(id)->verbs));
}

NATIVE(void, freeDomain, jlong pd) { ibv_dealloc_pd(AS(ibv_pd, pd)); }

/* Where the kernel refuses the node, the memory lies wherever it falls. */
NATIVE(jobject, allocate, jint bytes, jint node) {
  /* Before Linux 6.7, only a mapping that is aligned by hand gets huge pages.
   */
  size_t slack = bytes % HUGE_PAGE_BYTES ? 0 : HUGE_PAGE_BYTES;
  char *memory = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    fail(env, "mmap", errno);
    return NULL;
  }
  if (slack) {
    size_t before = -(uintptr_t)memory % slack;
    if (before) munmap(memory, before);
    memory += before;
    munmap(memory + bytes, slack - before);
  }
  /* Huge pages spare the CPU's and the card's address translation. */
  madvise(memory, bytes, MADV_HUGEPAGE);
  unsigned long nodes[16] = {0};
  if (node >= 0 && node < 1023) {
    nodes[node / 64] = 1UL << node % 64;
    syscall(SYS_mbind, memory, (long)bytes, (long)PREFER_NODE, nodes, 1024L,
            0L);
  }
  return (*env)->NewDirectByteBuffer(env, memory, bytes);
}

NATIVE(void, free, jobject memory) {
  munmap((*env)->GetDirectBufferAddress(env, memory),
         (*env)->GetDirectBufferCapacity(env, memory));
}

NATIVE(void, register, jlong pd, jobject memory, jboolean writable,
       jboolean relaxed, jlongArray into) {
  void *at = (*env)->GetDirectBufferAddress(env, memory);
  size_t bytes = (*env)->GetDirectBufferCapacity(env, memory);
  int access = writable ? IBV_ACCESS_LOCAL_WRITE : 0;
  struct ibv_mr *mr = NULL;
  errno = ENOSYS;
  if (relaxed) {
    /* Looked up here, since libraries before rdma-core 28 lack it. */
    struct ibv_mr *(*newer)(struct ibv_pd *, void *, size_t, uint64_t,
                            unsigned) = dlsym(RTLD_DEFAULT, "ibv_reg_mr_iova2");
    if (newer) {
      mr = newer(AS(ibv_pd, pd), at, bytes, (uintptr_t)at,
                 access | RELAXED_ORDERING);
    }
  } else {
    /* The parentheses bypass a macro that may call that same symbol. */
    mr = (ibv_reg_mr)(AS(ibv_pd, pd), at, bytes, access);
  }
  if (!created(env, "ibv_reg_mr", mr)) return;
  jlong fields[] = {(intptr_t)mr, (intptr_t)at, mr->lkey};
  (*env)->SetLongArrayRegion(env, into, 0, FIELDS, fields);
}

NATIVE(void, deregister, jlong handle) { ibv_dereg_mr(AS(ibv_mr, handle)); }

/* Work and completions */

static void read_buffers(JNIEnv *env, jlongArray buffers, jint count,
                         struct ibv_sge *into) {
  jlong fields[2 * MAX_BATCH * FIELDS];
  (*env)->GetLongArrayRegion(env, buffers, 0, count * FIELDS, fields);
  for (int i = 0; i < count; i++) {
    jlong *buffer = &fields[i * FIELDS];
    into[i] = (struct ibv_sge){
        .addr = buffer[0], .length = buffer[1], .lkey = buffer[2]};
  }
}

NATIVE(void, postSends, jlong id, jlong tag, jlongArray buffers, jint count) {
  struct ibv_sge pieces[2 * MAX_BATCH];
  struct ibv_send_wr work[MAX_BATCH], *refused;
  read_buffers(env, buffers, 2 * count, pieces);
  for (int i = 0; i < count; i++) {
    work[i] = (struct ibv_send_wr){.wr_id = tag,
                                   .next = i + 1 < count ? &work[i + 1] : NULL,
                                   .sg_list = &pieces[2 * i],
                                   .num_sge = pieces[2 * i + 1].length ? 2 : 1,
                                   .opcode = IBV_WR_SEND,
                                   .send_flags = IBV_SEND_SIGNALED};
  }
  check(env, "ibv_post_send", ibv_post_send(ID(id)->qp, work, &refused));
}

NATIVE(void, postReceives, jlong id, jlong tag, jlongArray buffers,
       jint count) {
  struct ibv_sge pieces[MAX_BATCH];
  struct ibv_recv_wr work[MAX_BATCH], *refused;
  read_buffers(env, buffers, count, pieces);
  for (int i = 0; i < count; i++) {
    work[i] = (struct ibv_recv_wr){.wr_id = tag,
                                   .next = i + 1 < count ? &work[i + 1] : NULL,
                                   .sg_list = &pieces[i],
                                   .num_sge = 1};
  }
  check(env, "ibv_post_recv", ibv_post_recv(ID(id)->qp, work, &refused));
}

NATIVE(jlong, createCompletionQueue, jlong id, jint entries, jint vector) {
  struct ibv_comp_channel *channel = ibv_create_comp_channel(ID(id)->verbs);
  if (!channel) return created(env, "ibv_create_comp_channel", NULL);
  unblock(channel->fd);
  jlong cq =
      created(env, "ibv_create_cq",
              ibv_create_cq(ID(id)->verbs, entries, NULL, channel, vector));
  if (!cq) ibv_destroy_comp_channel(channel);
  return cq;
}

NATIVE(void, destroyCompletionQueue, jlong cq) {
  struct ibv_comp_channel *channel = AS(ibv_cq, cq)->channel;
  ibv_destroy_cq(AS(ibv_cq, cq));
  ibv_destroy_comp_channel(channel);
}

NATIVE(jint, poll, jlong cq, jlongArray into, jint most) {
  struct ibv_wc done[MAX_BATCH];
  jlong fields[MAX_BATCH * FIELDS];
  int count = ibv_poll_cq(AS(ibv_cq, cq), most, done);
  if (count < 0) {
    fail(env, "ibv_poll_cq", EIO);
    return 0;
  }
  for (int i = 0; i < count; i++) {
    fields[i * FIELDS] = done[i].wr_id;
    fields[i * FIELDS + 1] = done[i].status;
    fields[i * FIELDS + 2] = done[i].byte_len;
  }
  (*env)->SetLongArrayRegion(env, into, 0, count * FIELDS, fields);
  return count;
}

/* Sleeping and waking */

NATIVE(void, arm, jlong cq) {
  check(env, "ibv_req_notify_cq", ibv_req_notify_cq(AS(ibv_cq, cq), 0));
}

NATIVE(jint, createBell) {
  int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (bell < 0) fail(env, "eventfd", errno);
  return bell;
}

NATIVE(void, ring, jint bell) { eventfd_write(bell, 1); }

NATIVE(void, destroyBell, jint bell) { close(bell); }

NATIVE(jint, await, jlong channel, jlong card, jlong cq, jint bell,
       jint timeout_ms) {
  struct ibv_comp_channel *completions = AS(ibv_cq, cq)->channel;
  struct pollfd watched[] = {
      {.fd = channel ? AS(rdma_event_channel, channel)->fd : -1,
       .events = POLLIN},
      {.fd = completions->fd, .events = POLLIN},
      {.fd = bell, .events = POLLIN},
      {.fd = card ? AS(ibv_context, card)->async_fd : -1, .events = POLLIN}};
  if (poll(watched, 4, timeout_ms) < 0) {
    if (errno != EINTR) fail(env, "poll", errno);
    return 0;
  }
  int ready = watched[0].revents ? EVENT_READY : 0;
  if (watched[3].revents) ready |= ASYNC_READY;
  if (watched[1].revents) {
    struct ibv_cq *signalled;
    void *context;
    if (!ibv_get_cq_event(completions, &signalled, &context)) {
      ibv_ack_cq_events(signalled, 1);
      ready |= COMPLETION_READY;
    } else if (errno != EAGAIN) {
      fail(env, "ibv_get_cq_event", errno);
    }
  }
  eventfd_t rings;
  if (watched[2].revents) eventfd_read(bell, &rings);
  return ready;
}

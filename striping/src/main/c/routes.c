// The questions about routes that Java cannot put to the kernel. None needs a
// privilege, and none sends a packet. A negative result is an error number.
#include <errno.h>
#include <jni.h>
#include <linux/netlink.h>
#include <net/if.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define CALL(type, name) \
  JNIEXPORT type JNICALL Java_io_multirail_host_NativeRoutes_##name

// Old C libraries lack these two.
enum { FASTOPEN_CONNECT = 30, FASTOPEN_NO_COOKIE = 34 };

union address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};

static int closing(int fd, int result) {
  close(fd);
  return result;
}

// Returns whether more parts of a dump follow these.
static int continues(const struct nlmsghdr *part, int bytes) {
  for (; NLMSG_OK(part, bytes); part = NLMSG_NEXT(part, bytes)) {
    if (part->nlmsg_type == NLMSG_DONE || !(part->nlmsg_flags & NLM_F_MULTI)) {
      return 0;
    }
  }
  return 1;
}

CALL(jint, ask)(JNIEnv *env, jclass type, jbyteArray request, jbyteArray into) {
  struct nlmsghdr buffer[2048];
  jsize bytes = (*env)->GetArrayLength(env, request);
  jsize room = (*env)->GetArrayLength(env, into);
  if (bytes > (jsize)sizeof buffer) return -EINVAL;
  (*env)->GetByteArrayRegion(env, request, 0, bytes, (jbyte *)buffer);
  int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
  if (fd < 0) return -errno;
  if (send(fd, buffer, bytes, 0) < 0) return closing(fd, -errno);
  jsize filled = 0;
  do {
    // The kernel has answered by now, so this never waits.
    bytes = recv(fd, buffer, sizeof buffer, MSG_DONTWAIT);
    if (bytes < 0) return closing(fd, -errno);
    if (bytes > room - filled) return closing(fd, -EMSGSIZE);
    (*env)->SetByteArrayRegion(env, into, filled, bytes, (jbyte *)buffer);
    filled += bytes;
  } while (continues(buffer, bytes));
  return closing(fd, filled);
}

static socklen_t fill(JNIEnv *env, union address *into, jbyteArray ip,
                      int port) {
  memset(into, 0, sizeof *into);
  if ((*env)->GetArrayLength(env, ip) == 4) {
    into->v4.sin_family = AF_INET;
    into->v4.sin_port = htons(port);
    (*env)->GetByteArrayRegion(env, ip, 0, 4, (jbyte *)&into->v4.sin_addr);
    return sizeof into->v4;
  }
  into->v6.sin6_family = AF_INET6;
  into->v6.sin6_port = htons(port);
  (*env)->GetByteArrayRegion(env, ip, 0, 16, (jbyte *)&into->v6.sin6_addr);
  return sizeof into->v6;
}

// A TCP socket that keeps its first packet until it is written to. Where the
// kernel has none, a UDP socket, which meets the same IPsec policies unless
// they name a protocol.
static int silent_socket(int family) {
  int on = 1;
  int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (fd < 0) return -errno;
  if (setsockopt(fd, IPPROTO_TCP, FASTOPEN_CONNECT, &on, sizeof on) == 0 &&
      setsockopt(fd, IPPROTO_TCP, FASTOPEN_NO_COOKIE, &on, sizeof on) == 0) {
    return fd;
  }
  close(fd);
  fd = socket(family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  return fd < 0 ? -errno : fd;
}

CALL(jint, socketMtu)
(JNIEnv *env, jclass type, jbyteArray from, jbyteArray to, jint port) {
  union address near, far;
  socklen_t size = fill(env, &near, from, 0);
  fill(env, &far, to, port);
  int fd = silent_socket(far.any.sa_family);
  if (fd < 0) return fd;
  int v4 = far.any.sa_family == AF_INET;
  int mtu = 0;
  socklen_t mtu_size = sizeof mtu;
  if (bind(fd, &near.any, size) < 0 ||
      (connect(fd, &far.any, size) < 0 && errno != EINPROGRESS) ||
      getsockopt(fd, v4 ? IPPROTO_IP : IPPROTO_IPV6, v4 ? IP_MTU : IPV6_MTU,
                 &mtu, &mtu_size) < 0) {
    return closing(fd, -errno);
  }
  return closing(fd, mtu);
}

CALL(jint, describeInterface)
(JNIEnv *env, jclass type, jint index, jbyteArray name) {
  struct ifreq question = {.ifr_ifindex = index};
  int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  if (fd < 0) return -errno;
  if (ioctl(fd, SIOCGIFNAME, &question) < 0 ||
      ioctl(fd, SIOCGIFMTU, &question) < 0) {
    return closing(fd, -errno);
  }
  (*env)->SetByteArrayRegion(env, name, 0, strlen(question.ifr_name),
                             (jbyte *)question.ifr_name);
  return closing(fd, question.ifr_mtu);
}

// What Java cannot tell the kernel about the page cache.
#include <jni.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

JNIEXPORT jboolean JNICALL Java_io_multirail_host_NativePages_willNeed(
    JNIEnv *env, jclass type, jobject mapping) {
  uintptr_t start = (uintptr_t)(*env)->GetDirectBufferAddress(env, mapping);
  uintptr_t skew = start % sysconf(_SC_PAGESIZE);
  size_t bytes = skew + (*env)->GetDirectBufferCapacity(env, mapping);
  return madvise((void *)(start - skew), bytes, MADV_WILLNEED) == 0;
}

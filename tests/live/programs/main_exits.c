/* Its main thread ends with pthread_exit, while another has yet to stamp and print. */
#include <acl/acl_prof.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_t main_thread;

static void* work(void* unused) {
  pthread_join(main_thread, NULL);
  aclprofMark(aclprofCreateStamp());
  usleep(700000); /* Longer than the library takes to look for the process's last thread. */
  aclprofMark(aclprofCreateStamp());
  printf("done\n");
  return unused;
}

int main(void) {
  pthread_t thread;
  main_thread = pthread_self();
  if (pthread_create(&thread, NULL, work, NULL) != 0) return 1;
  pthread_exit(NULL);
}

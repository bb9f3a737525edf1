package dev.postern.agent.ports;

import static dev.postern.agent.ports.NativeMemory.address;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Has the kernel hand some system calls to this process to answer, as seccomp_unotify(2) describes.
 * The filter holds for this process and all that it starts, and cannot be taken off.
 */
final class Seccomp {
  /** As a call's sixth argument, this passes the filter. Whoever answers calls needs it. */
  static final long UNFILTERED = 0x504F5354;

  private static final int EINTR = 4;
  private static final int EINVAL = 22;
  private static final int ENOENT = 2;
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final int SET_MODE_FILTER = 1;

  /** TSYNC, SPEC_ALLOW, NEW_LISTENER and TSYNC_ESRCH, which came with Linux 5.7. */
  private static final int FLAGS = 1 | 4 | 8 | 16;

  /** From Linux 5.19: a signal does not repeat a call that is being answered. */
  private static final int WAIT_KILLABLE_RECV = 32;

  private static final long NOTIF_RECV = 0xC0502100L;
  private static final long NOTIF_SEND = 0xC0182101L;
  private static final long NOTIF_ID_VALID = 0x80082102L;
  private static final int FLAG_CONTINUE = 1;

  private static final int LOAD = 0x20;
  private static final int JUMP_IF_EQUAL = 0x15;
  private static final int RETURN = 0x06;
  private static final int ALLOW = 0x7FFF0000;
  private static final int USER_NOTIF = 0x7FC00000;

  private static final Pattern PROCESS = Pattern.compile("\nTgid:\\s*(\\d+)");

  private final long listener;

  private Seccomp(long listener) {
    this.listener = listener;
  }

  /** Throws, with nothing filtered, where the kernel or a container does not allow all of it. */
  static Seccomp intercept(List<Syscall> calls) throws IOException {
    requireAccessToChildren();
    try (NativeMemory memory = new NativeMemory()) {
      ByteBuffer filter = filter(calls, memory);
      ByteBuffer program =
          memory.allocate(16).putLong(filter.capacity() / 8).putLong(address(filter));
      Syscall.PRCTL.call(PR_SET_NO_NEW_PRIVS, 1);
      try {
        return new Seccomp(
            Syscall.SECCOMP.call(SET_MODE_FILTER, FLAGS | WAIT_KILLABLE_RECV, address(program)));
      } catch (Syscall.Failed e) {
        if (e.errno != EINVAL) {
          throw e;
        }
        return new Seccomp(Syscall.SECCOMP.call(SET_MODE_FILTER, FLAGS, address(program)));
      }
    }
  }

  private static void requireAccessToChildren() throws IOException {
    Path yama = Path.of("/proc/sys/kernel/yama/ptrace_scope");
    if (Files.exists(yama) && Integer.parseInt(Files.readAllLines(yama).getFirst()) > 1) {
      throw new IOException("Yama lets no process look into its children");
    }
    long self = ProcessHandle.current().pid();
    Syscall.CLOSE.call(descriptorOf(self, 0));
    Syscall.PROCESS_VM_READV.call(self);
  }

  /** In classic BPF, over struct seccomp_data. A jump counts the instructions that it skips. */
  private static ByteBuffer filter(List<Syscall> calls, NativeMemory memory) {
    int count = calls.size();
    ByteBuffer code = memory.allocate(8 * (count + 8));
    instruction(code, LOAD, 4, 0, 0);
    instruction(code, JUMP_IF_EQUAL, Syscall.architecture(), 0, count + 1);
    instruction(code, LOAD, 0, 0, 0);
    for (int index = 0; index < count; index++) {
      instruction(code, JUMP_IF_EQUAL, calls.get(index).number(), count - index, 0);
    }
    instruction(code, RETURN, ALLOW, 0, 0);
    instruction(code, LOAD, 16 + 5 * 8, 0, 0);
    instruction(code, JUMP_IF_EQUAL, (int) UNFILTERED, 0, 1);
    instruction(code, RETURN, ALLOW, 0, 0);
    instruction(code, RETURN, USER_NOTIF, 0, 0);
    return code;
  }

  private static void instruction(
      ByteBuffer code, int operation, int value, int ifTrue, int ifNot) {
    code.putShort((short) operation).put((byte) ifTrue).put((byte) ifNot).putInt(value);
  }

  /** Waits for a call. Its thread waits in turn, until the call is answered. */
  Call next() throws IOException {
    while (true) {
      try (NativeMemory memory = new NativeMemory()) {
        ByteBuffer notice = memory.allocate(80);
        Syscall.IOCTL.call(listener, NOTIF_RECV, address(notice));
        return new Call(notice);
      } catch (Syscall.Failed e) {
        if (e.errno != EINTR && e.errno != ENOENT) {
          throw e;
        }
      }
    }
  }

  private static long descriptorOf(long process, long descriptor) throws IOException {
    long handle = Syscall.PIDFD_OPEN.call(process);
    try {
      return Syscall.PIDFD_GETFD.call(handle, descriptor);
    } finally {
      Syscall.CLOSE.call(handle);
    }
  }

  /** One thread's call, which must get exactly one answer. */
  final class Call {
    private final long id;
    private final int thread;
    private final int number;
    private final long[] arguments;

    private Call(ByteBuffer notice) {
      id = notice.getLong(0);
      thread = notice.getInt(8);
      number = notice.getInt(16);
      arguments = new long[] {notice.getLong(32), notice.getLong(40), notice.getLong(48)};
    }

    boolean is(Syscall call) {
      return number == call.number();
    }

    long argument(int index) {
      return arguments[index];
    }

    /** A descriptor of this process for one of the caller's, to be closed. */
    long duplicate(long descriptor) throws IOException {
      Matcher process =
          PROCESS.matcher(Files.readString(Path.of("/proc/" + thread + "/status"), ISO_8859_1));
      if (!process.find()) {
        throw new IOException("a thread has no process");
      }
      long copy = descriptorOf(Long.parseLong(process.group(1)), descriptor);
      try {
        requireWaiting();
        return copy;
      } catch (IOException e) {
        Syscall.CLOSE.call(copy);
        throw e;
      }
    }

    byte[] read(long from, int length) throws IOException {
      byte[] bytes = new byte[length];
      copy(Syscall.PROCESS_VM_READV, from, bytes);
      return bytes;
    }

    void write(long to, byte[] bytes) throws IOException {
      requireWaiting();
      copy(Syscall.PROCESS_VM_WRITEV, to, bytes);
    }

    private void copy(Syscall direction, long theirs, byte[] bytes) throws IOException {
      try (NativeMemory memory = new NativeMemory()) {
        ByteBuffer ours = memory.allocate(bytes.length).put(bytes);
        ByteBuffer local = memory.allocate(16).putLong(address(ours)).putLong(bytes.length);
        ByteBuffer remote = memory.allocate(16).putLong(theirs).putLong(bytes.length);
        direction.call(thread, address(local), 1, address(remote), 1);
        ours.get(0, bytes);
      }
    }

    /** If the caller has been killed, its number may be another process's by now. */
    private void requireWaiting() throws IOException {
      try (NativeMemory memory = new NativeMemory()) {
        Syscall.IOCTL.call(listener, NOTIF_ID_VALID, address(memory.allocate(8).putLong(id)));
      }
    }

    /** Lets the kernel carry it out as it was made. */
    void proceed() {
      send(0, FLAG_CONTINUE);
    }

    /** Ends it with this errno, which is 0 for success. */
    void end(int errno) {
      send(errno, 0);
    }

    private void send(int errno, int flags) {
      try (NativeMemory memory = new NativeMemory()) {
        ByteBuffer answer = memory.allocate(24).putLong(id).putLong(0).putInt(-errno).putInt(flags);
        Syscall.IOCTL.call(listener, NOTIF_SEND, address(answer));
      } catch (Syscall.Failed e) {
        // Otherwise the caller no longer waits.
        if (e.errno == EINTR) {
          send(errno, flags);
        }
      }
    }
  }
}

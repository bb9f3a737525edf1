package dev.postern.agent.ports;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;

/** The Linux system calls that {@link PrivatePorts} needs, by their numbers on x86-64 and ARM64. */
enum Syscall {
  BIND(49, 200),
  CLOSE(3, 57),
  CONNECT(42, 203),
  FCNTL(72, 25),
  GETSOCKNAME(51, 204),
  GETSOCKOPT(55, 209),
  IOCTL(16, 29),
  PIDFD_GETFD(438, 438),
  PIDFD_OPEN(434, 434),
  PRCTL(157, 167),
  PROCESS_VM_READV(310, 270),
  PROCESS_VM_WRITEV(311, 271),
  SECCOMP(317, 277),
  SETSOCKOPT(54, 208),
  SOCKET(41, 198);

  private static final String PROCESSOR = System.getProperty("os.arch");
  private static final boolean ARM = PROCESSOR.equals("aarch64");

  /** One handle for all, because each new one costs a cold JVM tens of milliseconds. */
  private static final MethodHandle SYSCALL = link();

  /** The call failed with this errno. */
  static final class Failed extends IOException {
    private static final long serialVersionUID = 1;

    final int errno;

    Failed(Syscall call, int errno) {
      super(call + " failed with errno " + errno);
      this.errno = errno;
    }
  }

  private final int onX86;
  private final int onArm;

  Syscall(int onX86, int onArm) {
    this.onX86 = onX86;
    this.onArm = onArm;
  }

  static boolean areKnown() {
    return Set.of("amd64", "aarch64").contains(PROCESSOR);
  }

  /** AUDIT_ARCH, by which a seccomp filter knows whose numbers a call uses. */
  static int architecture() {
    return ARM ? 0xC00000B7 : 0xC000003E;
  }

  int number() {
    return ARM ? onArm : onX86;
  }

  /** Takes up to six arguments; the rest are 0. */
  @CanIgnoreReturnValue
  long call(long... arguments) throws Failed {
    long[] a = Arrays.copyOf(arguments, 6);
    try (NativeMemory memory = new NativeMemory()) {
      ByteBuffer errno = memory.allocate((int) Linker.Option.captureStateLayout().byteSize());
      MemorySegment state = MemorySegment.ofBuffer(errno);
      long result;
      try {
        result =
            (long) SYSCALL.invokeExact(state, (long) number(), a[0], a[1], a[2], a[3], a[4], a[5]);
      } catch (Throwable e) {
        throw new IllegalStateException(e);
      }
      if (result == -1) {
        throw new Failed(this, errno.getInt(0));
      }
      return result;
    }
  }

  @SuppressWarnings("restricted")
  private static MethodHandle link() {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow("syscall"),
        FunctionDescriptor.of(
            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
        Linker.Option.firstVariadicArg(1),
        Linker.Option.captureCallState("errno"));
  }
}

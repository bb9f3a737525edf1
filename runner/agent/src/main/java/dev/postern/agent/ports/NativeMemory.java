package dev.postern.agent.ports;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Room for a system call's structures. A cold JVM fills buffers sooner than it does layouts. */
final class NativeMemory implements AutoCloseable {
  private final Arena arena = Arena.ofConfined();

  /** Filled with zeros. */
  ByteBuffer allocate(int bytes) {
    return arena.allocate(bytes, 8).asByteBuffer().order(ByteOrder.nativeOrder());
  }

  /** Of its start, wherever its position is. */
  static long address(ByteBuffer buffer) {
    return MemorySegment.ofBuffer(buffer).address() - buffer.position();
  }

  @Override
  public void close() {
    arena.close();
  }
}

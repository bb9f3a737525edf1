package dev.postern.controller.release;

import dev.postern.proto.tunnel.Event;
import java.util.Optional;

/**
 * An event that has passed the gate. The tunnel sends no other, and only this package can make one.
 */
public final class ReleasedEvent {
  private final Event event;
  private final Optional<ContentSource> blob;

  ReleasedEvent(Event event, Optional<ContentSource> blob) {
    this.event = event;
    this.blob = blob;
  }

  public Event event() {
    return event;
  }

  /** The bytes of the event's artifact, if it was released. */
  public Optional<ContentSource> blob() {
    return blob;
  }
}

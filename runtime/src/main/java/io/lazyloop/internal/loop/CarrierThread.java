package io.lazyloop.internal.loop;

/** The platform thread of a carrier, by which a green thread finds it. */
public abstract class CarrierThread extends Thread {
  public static final String NAME_PREFIX = "lazyloop-carrier-";

  public final Carrier carrier;

  protected CarrierThread(ThreadGroup group, Carrier carrier) {
    super(group, null, NAME_PREFIX + carrier.number, 0, false);
    this.carrier = carrier;
  }
}

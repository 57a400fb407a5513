package dev.ebb.insight;

import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.time.BackgroundJob;
import dev.ebb.store.time.Time;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/** Works on forecasts in slices, one after the other. */
public final class Forecaster implements BackgroundJob {
  /** A small keyspace needs no slice. */
  private static final int STEPS_AT_ONCE = 32;

  private record Order(Forecast forecast, BooleanSupplier isWanted) {}

  private final Keyspace keyspace;
  private final Time time;
  private final Deque<Order> orders = new ArrayDeque<>();

  public Forecaster(Keyspace keyspace, Time time) {
    this.keyspace = keyspace;
    this.time = time;
  }

  /** Starts a forecast from now, which is worked on until it is complete or no longer wanted. */
  public Forecast start(long intervalMillis, int intervals, BooleanSupplier isWanted) {
    var forecast = new Forecast(keyspace.databases(), time.nowMillis(), intervalMillis, intervals);
    for (int i = 0; i < STEPS_AT_ONCE && !forecast.isComplete(); i++) {
      forecast.step();
    }
    if (!forecast.isComplete()) {
      orders.removeIf(order -> !order.isWanted().getAsBoolean());
      orders.add(new Order(forecast, isWanted));
    }
    return forecast;
  }

  @Override
  public boolean runSlice(long budgetNanos) {
    if (orders.isEmpty()) {
      return false;
    }
    long stopNanos = time.nanos() + budgetNanos;
    do {
      Order order = orders.element();
      order.forecast().step();
      if (order.forecast().isComplete() || !order.isWanted().getAsBoolean()) {
        orders.remove();
      }
    } while (!orders.isEmpty() && time.nanos() - stopNanos < 0);
    return !orders.isEmpty();
  }
}

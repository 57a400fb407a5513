package dev.ebb.dispatch;

import dev.ebb.store.budget.Demand;

/** Works out a call's demand before it runs. It may refuse bad arguments, but changes nothing. */
@FunctionalInterface
public interface Estimator {
  void estimate(Call call, Demand demand);
}

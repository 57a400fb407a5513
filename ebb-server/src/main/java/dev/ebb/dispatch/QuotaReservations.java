package dev.ebb.dispatch;

import dev.ebb.client.Client;
import dev.ebb.client.Transaction;
import dev.ebb.resp.Request;
import dev.ebb.store.Store;
import dev.ebb.store.budget.Demand;
import dev.ebb.store.budget.Quotas;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.KeyGroup;
import dev.ebb.store.keyspace.KeyGroups;
import dev.ebb.store.keyspace.Keyspace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes room in the groups that a write adds to. It comes before {@link MemoryReservations}, so
 * that a group at its quota has freed what it takes, and nobody else's key has to go.
 */
final class QuotaReservations {
  private final Quotas quotas;
  private final KeyGroups groups;
  private final Refusals refusals;
  private final List<QuotaDemand> demands = new ArrayList<>();
  private final Demand estimate = new Demand();
  private final Set<KeyGroup> writtenByScript = new HashSet<>();

  /** Whether the request also adds to a key that has no quota. */
  private boolean addsElsewhere;

  QuotaReservations(Store store, Refusals refusals) {
    this.quotas = store.budget().quotas();
    this.groups = store.keyspace().groups();
    this.refusals = refusals;
  }

  /** Returns if there is room for a write. Otherwise throws the refusal, or {@link Postponed}. */
  void reserve(Call call) {
    if (begin() && !surelyFits(call)) {
      add(call);
      MemoryReservations.touchKeys(call);
      requireAll();
    }
  }

  /** Returns whether there is anything to check. */
  private boolean begin() {
    demands.clear();
    addsElsewhere = false;
    return quotas.areInForce();
  }

  private boolean surelyFits(Call call) {
    Command command = call.command();
    long roughBytes = MemoryReservations.roughBytes(command, call.request());
    if (command.onlyKey() != 0) {
      return surelyFits(call, command.onlyKey(), roughBytes);
    }
    boolean[] fits = {true};
    command.forEachWrittenKey(
        call.request(), (spec, i) -> fits[0] &= surelyFits(call, i, roughBytes));
    return fits[0];
  }

  private boolean surelyFits(Call call, int key, long roughBytes) {
    KeyGroup group = quotaOf(call, key);
    return group == null
        || (!call.command().growsBeyondRequest() && quotas.hasRoomFor(group, roughBytes));
  }

  /** Reserves for all writes of a transaction at once, so that it is not cut short. */
  void reserve(Call call, Client client, Transaction transaction, CommandTable commands) {
    if (!begin() || transaction.demandBytes() == 0) {
      return;
    }
    Keyspace keyspace = call.keyspace();
    // A look at a key must not expire it, since its part may never get to it.
    keyspace.withoutReclaiming(
        () -> {
          transaction.forEach(
              request ->
                  addPart(
                      call, client, Objects.requireNonNull(commands.resolve(request)), request));
          return transaction;
        });
    requireAll();
  }

  private void addPart(Call call, Client client, Command command, Request request) {
    call.begin(client, command, request);
    try {
      if (command.mayGrow()) {
        add(call);
      } else if (command.keys().stream().allMatch(spec -> spec.uses().contains(KeySpec.Use.RM))) {
        command.forEachKey(
            request,
            i ->
                Optional.ofNullable(quotaOf(call, i))
                    .ifPresent(group -> demandOf(group).addKnown(call.peekBriefly(i), 0)));
      }
    } catch (CommandException badArguments) {
      // The part fails by itself.
    }
  }

  /** Notes the groups of a request that is not to run yet, or of a script, for {@link #cap}. */
  void noteGroups(Call call) {
    if (begin()) {
      call.command()
          .forEachKey(
              call.request(),
              i -> {
                KeyGroup group = quotaOf(call, i);
                addsElsewhere |= group == null;
                if (group != null) {
                  demandOf(group)
                      .addUnknown(
                          true, 0, MemoryReservations.roughBytes(call.command(), call.request()));
                }
              });
    }
  }

  /**
   * Has the groups of a script's keys pay for what earlier scripts have added beyond their quotas.
   */
  void makeRoomForScript(Call call) {
    writtenByScript.clear();
    noteGroups(call);
    for (int i = 0; i < demands.size() && !call.isNested(); i++) {
      makeRoom(demands.get(i));
    }
  }

  /**
   * Cuts a demand down to the room that its groups have left. They give the rest back themselves,
   * so no other key may be evicted for it.
   */
  Demand cap(Demand demand) {
    if (!demands.isEmpty() && !addsElsewhere) {
      demand.keepAtMost(
          demands.stream()
              .mapToLong(each -> Math.max(0, each.group.quotaBytes() - each.group.bytes()))
              .sum());
    }
    return demand;
  }

  /**
   * For a part of a transaction or a script, which evicts nothing: its excess goes afterwards. A
   * script that has written to a group is not stopped there, unless the value could never fit.
   */
  void admitPart(Call call) {
    if (!begin()) {
      return;
    }
    if (surelyFits(call)) {
      noteGroups(call);
    } else {
      add(call);
    }
    for (QuotaDemand demand : demands) {
      boolean isPromised = !call.isInScript() || writtenByScript.contains(demand.group);
      if (!demand.couldEverFit()
          || !(isPromised || quotas.couldMakeRoom(demand.group, demand.neededBytes()))) {
        throw refusals.overQuota(demand.group);
      }
    }
    if (call.isInScript()) {
      demands.forEach(demand -> writtenByScript.add(demand.group));
    }
  }

  private void add(Call call) {
    call.command().forEachWrittenKey(call.request(), (spec, key) -> add(call, spec, key));
  }

  private void add(Call call, KeySpec spec, int key) {
    KeyGroup group = quotaOf(call, key);
    addsElsewhere |= group == null;
    if (group != null && spec.step() == 2 && key + 1 < call.count()) {
      // Keys with a string each, as for MSET.
      demandOf(group)
          .addKnown(
              call.peekBriefly(key),
              Entry.stringFootprint(call.argument(key).length(), call.argument(key + 1).length()));
    } else if (group != null) {
      addWhole(call, key, demandOf(group));
    }
  }

  private void addWhole(Call call, int key, QuotaDemand demand) {
    Command.Estimator estimator = call.command().estimator();
    if (estimator == null) {
      demand.addUnknown(
          call.peekBriefly(key).exists(),
          call.request().byteCount(),
          MemoryReservations.roughBytes(call.command(), call.request()));
      return;
    }
    estimator.estimate(call, estimate.clear());
    call.releaseEntries();
    Entry target = call.peekBriefly(key);
    if (estimate.writtenBytes() > 0) {
      // An estimate goes by the memory that is really held, and may count a source on both sides.
      long after = target.footprint() + estimate.writtenBytes() - estimate.replacedBytes();
      demand.addKnown(target, Math.max(1, after));
    }
  }

  private @Nullable KeyGroup quotaOf(Call call, int index) {
    KeyGroup group = groups.of(call.argument(index), call.hashOf(index));
    return group != null && group.hasQuota() ? group : null;
  }

  private QuotaDemand demandOf(KeyGroup group) {
    for (int i = 0; i < demands.size(); i++) {
      if (demands.get(i).group == group) {
        return demands.get(i);
      }
    }
    demands.add(new QuotaDemand(group));
    return demands.get(demands.size() - 1);
  }

  /** No group evicts for a write that it, or another, then refuses. */
  private void requireAll() {
    for (QuotaDemand demand : demands) {
      if (!demand.couldEverFit() || !quotas.couldMakeRoom(demand.group, demand.neededBytes())) {
        throw refusals.overQuota(demand.group);
      }
    }
    demands.forEach(this::makeRoom);
  }

  private void makeRoom(QuotaDemand demand) {
    if (!quotas.makeRoom(demand.group, demand.bytesToFree())) {
      throw new Postponed();
    }
  }
}

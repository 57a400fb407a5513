package dev.ebb.simulation;

import dev.ebb.differential.Workload;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Sends every command, on every type. It leaves the database of the {@link Accountant} alone. */
final class Worker extends Caller {
  private final Workload workload;

  Worker(long seed) {
    workload = new Workload(seed);
  }

  @Override
  List<List<?>> nextBatch() {
    return Stream.generate(workload::next)
        .filter(requests -> requests.stream().noneMatch(Worker::isUnwanted))
        .limit(3)
        .<List<?>>flatMap(List::stream)
        .toList();
  }

  /** A snapshot cuts a group's count of read entries back to the number that were ever added. */
  private static boolean isUnwanted(List<String> request) {
    return request.get(0).toUpperCase(Locale.ROOT).matches("FLUSHALL|WAIT.*")
        || request.stream().anyMatch(word -> word.matches("(?i)ENTRIES(ADDED|READ)"));
  }

  @Override
  void answered(List<List<?>> requests, List<Object> answers) {}
}

package dev.ebb.config;

import java.util.List;

/** The type of a directive whose lines each add items, until an empty one starts afresh. */
interface RepeatedType<T> extends DirectiveType<List<T>> {
  /** The words of the line that stands for one item. */
  List<String> lineOf(T item);

  @Override
  default boolean takesManyWords() {
    return true;
  }

  @Override
  default boolean addsUp() {
    return true;
  }

  @Override
  default List<List<String>> lines(List<T> items) {
    return items.isEmpty() ? List.of(List.of("")) : items.stream().map(this::lineOf).toList();
  }
}

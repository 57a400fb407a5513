package dev.ebb.config;

import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;

/** The letters of {@code notify-keyspace-events}, in the order that CONFIG GET gives them. */
public enum EventClass {
  GENERIC('g'),
  STRING('$'),
  LIST('l'),
  SET('s'),
  HASH('h'),
  ZSET('z'),
  EXPIRED('x'),
  EVICTED('e'),
  STREAM('t'),
  MODULE('d'),
  ARRAY('a'),
  NEW('n'),
  OVERWRITTEN('o'),
  TYPE_CHANGED('c'),
  KEYSPACE('K'),
  KEYEVENT('E'),
  KEY_MISS('m'),
  SUBKEYSPACE('S'),
  SUBKEYEVENT('T'),
  SUBKEYSPACE_ITEM('I'),
  SUBKEYSPACE_EVENT('V');

  private final char letter;

  EventClass(char letter) {
    this.letter = letter;
  }

  /** The classes that the letter {@code A} stands for. */
  private static Set<EventClass> classesOfA() {
    return EnumSet.range(GENERIC, ARRAY);
  }

  static Set<EventClass> parse(String letters) throws BadValueException {
    var classes = EnumSet.noneOf(EventClass.class);
    for (int i = 0; i < letters.length(); i++) {
      char letter = letters.charAt(i);
      classes.addAll(letter == 'A' ? classesOfA() : Set.of(withLetter(letter)));
    }
    return Collections.unmodifiableSet(classes);
  }

  /** The letters as CONFIG GET gives them. Next to {@code A}, Redis leaves out n, o and c. */
  static String reported(Set<EventClass> classes) {
    String letters = letters(classes);
    return letters.startsWith("A") ? letters.replaceAll("[noc]", "") : letters;
  }

  /** The letters that {@link #parse} reads back as the same classes. */
  static String letters(Set<EventClass> classes) {
    Set<EventClass> abbreviated = classes.containsAll(classesOfA()) ? classesOfA() : Set.of();
    var letters = new StringBuilder(abbreviated.isEmpty() ? "" : "A");
    for (EventClass eventClass : values()) {
      if (classes.contains(eventClass) && !abbreviated.contains(eventClass)) {
        letters.append(eventClass.letter);
      }
    }
    return letters.toString();
  }

  private static EventClass withLetter(char letter) throws BadValueException {
    return Arrays.stream(values())
        .filter(eventClass -> eventClass.letter == letter)
        .findFirst()
        .orElseThrow(
            () ->
                new BadValueException(
                    "Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.",
                    String.valueOf(letter),
                    null));
  }
}

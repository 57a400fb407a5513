package dev.ebb.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.stream.Stream;

/** A payload in each encoding that only earlier versions of Redis wrote. */
public final class OldForms {
  /** Four items: "a", and the integers 1, -2 and 70,000, in three widths. */
  private static final String ZIPLIST =
      "18 18000000 12000000 0400 000161 03f2 02fefe 03f0701101 ff";

  private static final String RAW_ID = "0000000000000001 0000000000000000";
  private static final String FUTURE = "008028a546070000";

  /** One entry, and then the length and the last ID. */
  private static final String ENTRIES =
      "01 10"
          + RAW_ID
          + "1d 1d000000 0a00 0101 0001 0101 816102 0001 0201 0001 0001 817602 0401 ff 01 0100";

  /** One pending ID, and its consumer. */
  private static final String PENDING =
      "01" + RAW_ID + "0500000000000000 02 01 0163 0700000000000000 01" + RAW_ID;

  private OldForms() {}

  public static Stream<String> payloads() {
    return Stream.of(
            "01 02 0161 c005",
            "03 02 0161 03312e35 0162 fe",
            "09 08 01 0161 01 01 31 00 ff",
            "0a" + ZIPLIST,
            "0c" + ZIPLIST,
            "0d" + ZIPLIST,
            "0e 02" + ZIPLIST + ZIPLIST,
            "0f" + ENTRIES + "01 0167 0100" + PENDING,
            "13" + ENTRIES + "0100 0005 09 01 0167 0100 08" + PENDING,
            "16 02 81 00000746a5288000 0161 0131 00 0162 0132",
            "17 16 16000000 0300 816102 0101 f4" + FUTURE + "09 ff")
        .map(hex -> new String(HexFormat.of().parseHex(hex.replace(" ", "")), ISO_8859_1))
        .map(body -> Payloads.seal(body, 12));
  }
}

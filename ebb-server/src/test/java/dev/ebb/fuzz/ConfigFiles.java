package dev.ebb.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A config file. One that is taken must mean the same after CONFIG REWRITE. */
final class ConfigFiles implements Target {
  /** These lead to other files, however they are spelt. */
  private static final Pattern LEAVES_THE_FOLDER =
      Pattern.compile("(?i)include|dir|(?m)^\\s*\\S*\\\\");

  @Override
  public List<byte[]> seeds() {
    List<byte[]> seeds =
        new ArrayList<>(
            Target.latin1(
                "\357\273\277# note\r\nMAXMEMORY\t1gb # why\r\nsave 60 1\nsave \"\"\nrequirepass 'a#b'\n",
                "key-rule s:* sliding 30m no-evict\nkey-rule * jitter 10% max-ttl 7d feed s 100\n",
                "key-group a a:* maxmemory 1gb\nkey-group rest *\nkey-rule p:* refresh 10s\n",
                "user ann on >pw ~a* &* +@read (+set ~b)\nclient-output-buffer-limit pubsub 1mb 1k 5\n"));
    Config.defaults()
        .query("*", name -> true)
        .forEach(
            (name, value) ->
                seeds.addAll(Target.latin1(name + " " + (value.isEmpty() ? "''" : value) + "\n")));
    return seeds;
  }

  @Override
  public void feed(byte[] input) throws IOException {
    if (LEAVES_THE_FOLDER.matcher(Target.textOf(input)).find()) {
      return;
    }
    try (Scratch folder = new Scratch()) {
      List<String> file = List.of(folder.write("ebb.conf", input).toString());
      Config config;
      try {
        config = Config.fromArguments(file);
      } catch (ConfigException refusal) {
        assertThat(refusal.getMessage()).isNotBlank();
        return;
      }
      // Shards share their file, so they refuse to rewrite it.
      if (config.get(ClusterDirectives.SHARDS) > 0) {
        return;
      }
      config.rewrite();
      assertThat(Config.fromArguments(file).query("*", name -> true))
          .isEqualTo(config.query("*", name -> true));
    } catch (ConfigException e) {
      throw new AssertionError("the rewritten file is refused", e);
    }
  }
}

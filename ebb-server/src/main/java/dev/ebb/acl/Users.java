package dev.ebb.acl;

import static dev.ebb.config.SecurityDirectives.ACLFILE;
import static dev.ebb.config.SecurityDirectives.ACL_PUBSUB_DEFAULT;
import static dev.ebb.config.SecurityDirectives.USER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigFile;
import dev.ebb.config.Directives;
import dev.ebb.disk.AtomicFiles;
import dev.ebb.disk.FileErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A server's users, and the places that keep them. Until they are loaded, nobody can log in. */
public final class Users {
  public static final String DEFAULT = "default";

  private final Config config;
  private final Vocabulary vocabulary;
  private final Map<String, User> byName = new TreeMap<>();
  private final User defaultUser;

  public Users(Config config, Vocabulary vocabulary) {
    this.config = config;
    this.vocabulary = vocabulary;
    defaultUser = new User(DEFAULT, noRules());
    byName.put(DEFAULT, defaultUser);
    config.afterChange(
        () -> defaultUser.follow(withRequiredPassword(defaultUser.rules())),
        Directives.REQUIREPASS);
  }

  /** The user of a client that has not logged in. */
  public User defaultUser() {
    return defaultUser;
  }

  /** Whether a client is served without logging in. */
  public boolean needsNoLogin() {
    return defaultUser.rules().isEnabled() && defaultUser.rules().needsNoPassword();
  }

  public @Nullable User find(String name) {
    return byName.get(name);
  }

  /** In order of name. */
  public Collection<User> all() {
    return Collections.unmodifiableCollection(byName.values());
  }

  /** Returns the user if it exists, is on, and has this password. */
  public @Nullable User authenticate(String name, String password) {
    // Hashed first, so that the time taken does not tell which users exist.
    String hash = Passwords.hashOf(password);
    User user = byName.get(name);
    return user != null && user.rules().acceptsHash(hash) ? user : null;
  }

  /** Applies all of the rules or none, to a user who is made if need be. */
  public void set(String name, List<String> rules) throws AclException {
    User user = byName.get(checkedName(name));
    put(name, (user == null ? noRules() : user.rules()).plus(rules, opensChannels()));
  }

  private static String checkedName(String name) throws AclException {
    if (name.isEmpty()) {
      throw new AclException("Usernames can't be empty");
    }
    if (!UserRules.isOneWord(name)) {
      throw new AclException("Usernames can't contain spaces or null characters");
    }
    return name;
  }

  private void put(String name, UserRules rules) {
    byName.computeIfAbsent(name, absent -> new User(name, rules)).follow(rules);
  }

  /** Returns how many of the users existed. Their clients are left with no permission. */
  public int delete(List<String> names) throws AclException {
    if (names.contains(DEFAULT)) {
      throw new AclException("The 'default' user cannot be removed");
    }
    int before = byName.size();
    for (String name : names) {
      User user = byName.remove(name);
      if (user != null) {
        user.follow(noRules());
      }
    }
    return before - byName.size();
  }

  /** Takes the users that a server starts with, from {@code aclfile} or the {@code user} lines. */
  public void loadAtStart() throws IOException {
    try {
      if (!hasFile()) {
        Map<String, UserRules> declared = new HashMap<>();
        for (List<String> words : config.get(USER)) {
          declare("user " + words.get(0), words, declared);
        }
        replaceAll(declared);
      } else if (config.get(USER).isEmpty()) {
        loadFile();
      } else {
        throw new AclException("users are declared both by aclfile and by user lines; keep one");
      }
    } catch (AclException fault) {
      throw new IOException(fault.reason(), fault);
    }
  }

  public boolean hasFile() {
    return !config.get(ACLFILE).isEmpty();
  }

  private Path file() {
    return config.get(Directives.DIR).resolve(config.get(ACLFILE));
  }

  /** Replaces all users with those of {@code aclfile}, unless any line of it is wrong. */
  public void loadFile() throws AclException {
    List<String> lines;
    try {
      lines = ConfigFile.read(file()).lines().toList();
    } catch (IOException e) {
      throw new AclException("cannot read aclfile " + file() + ": " + FileErrors.reason(e));
    }
    Map<String, UserRules> declared = new HashMap<>();
    for (int i = 0; i < lines.size(); i++) {
      List<String> words = UserRules.wordsOf(lines.get(i));
      String place = file() + ":" + (i + 1);
      if (words.size() > 1 && words.get(0).equals("user")) {
        declare(place, words.subList(1, words.size()), declared);
      } else if (!words.isEmpty() && !words.get(0).startsWith("#")) {
        throw new AclException(place + " should start with user keyword followed by the username");
      }
    }
    replaceAll(declared);
  }

  /** The words are a user's name and rules. */
  private void declare(String place, List<String> words, Map<String, UserRules> declared)
      throws AclException {
    try {
      String name = checkedName(words.get(0));
      UserRules rules = noRules().plus(words.subList(1, words.size()), opensChannels());
      if (declared.put(name, rules) != null) {
        throw new AclException("Duplicate user '" + name + "' found");
      }
    } catch (AclException fault) {
      throw new AclException(place + ": " + fault.reason());
    }
  }

  private void replaceAll(Map<String, UserRules> declared) throws AclException {
    declared.putIfAbsent(DEFAULT, undeclaredDefault());
    delete(byName.keySet().stream().filter(name -> !declared.containsKey(name)).toList());
    declared.forEach(this::put);
  }

  public void saveFile() throws AclException {
    String text = all().stream().map(user -> user.describe() + "\n").collect(Collectors.joining());
    try {
      AtomicFiles.replace(file(), text.getBytes(ISO_8859_1));
    } catch (IOException e) {
      throw new AclException("cannot write aclfile " + file() + ": " + FileErrors.reason(e));
    }
  }

  /** Has the next CONFIG REWRITE write the users, unless it takes no line to get them back. */
  public void recordInConfig() {
    boolean isImplied =
        config.get(USER).isEmpty()
            && byName.size() == 1
            && defaultUser.rules().describe().equals(undeclaredDefault().describe());
    if (!hasFile() && !isImplied) {
      List<List<String>> lines = new ArrayList<>();
      all()
          .forEach(
              user -> lines.add(UserRules.wordsOf(user.name() + " " + user.rules().describe())));
      config.record(USER, List.copyOf(lines));
    }
  }

  private UserRules undeclaredDefault() {
    return withRequiredPassword(builtIn(noRules(), "on", "~*", "&*", "+@all"));
  }

  private UserRules withRequiredPassword(UserRules rules) {
    String password = config.get(Directives.REQUIREPASS);
    return builtIn(rules, "resetpass", password.isEmpty() ? "nopass" : ">" + password);
  }

  private UserRules builtIn(UserRules rules, String... more) {
    try {
      return rules.plus(List.of(more), opensChannels());
    } catch (AclException e) {
      throw new IllegalStateException(e);
    }
  }

  private UserRules noRules() {
    return UserRules.none(vocabulary, opensChannels());
  }

  private boolean opensChannels() {
    return config.get(ACL_PUBSUB_DEFAULT).equals("allchannels");
  }
}

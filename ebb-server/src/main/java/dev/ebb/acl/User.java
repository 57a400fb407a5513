package dev.ebb.acl;

/** Someone whom clients log in as. New rules bind those clients from their next command on. */
public final class User {
  private final String name;
  private UserRules rules;
  private boolean unrestricted;

  User(String name, UserRules rules) {
    this.name = name;
    this.rules = rules;
    follow(rules);
  }

  void follow(UserRules newRules) {
    rules = newRules;
    unrestricted = newRules.selectors().stream().anyMatch(Selector::allowsEverything);
  }

  public String name() {
    return name;
  }

  public UserRules rules() {
    return rules;
  }

  /** Whether no request needs a look at the rules. */
  public boolean isUnrestricted() {
    return unrestricted;
  }

  /** Its line in ACL LIST and in a file of users. */
  public String describe() {
    return "user " + name + " " + rules.describe();
  }
}

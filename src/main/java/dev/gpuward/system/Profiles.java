package dev.gpuward.system;

import dev.gpuward.base.Shell;
import dev.gpuward.host.Fact;
import dev.gpuward.host.Host;
import dev.gpuward.host.HostPath;
import dev.gpuward.host.Listing;
import dev.gpuward.host.Os;
import java.util.List;
import java.util.Optional;

/** The files that set a person's variables at login or when a shell starts. */
public final class Profiles {
  private static final List<String> PERSONAL =
      List.of(
          ".bashrc",
          ".bash_profile",
          ".bash_login",
          ".profile",
          ".zshrc",
          ".zprofile",
          ".zshenv",
          ".config/fish/config.fish");
  private static final List<String> SHARED =
      List.of("etc/environment", "etc/profile", "etc/bash.bashrc", "etc/profile.d/*.sh");

  private final Host host;
  private final Session session;

  public Profiles(Host host, Session session) {
    this.host = host;
    this.session = session;
  }

  /** The lines that set a variable, the person's own files first. */
  public Listing<Assignment> setting(String variable) {
    if (host.os() == Os.WINDOWS) {
      return Listing.of(List.of(), "shell profiles");
    }
    return session
        .home()
        .expand(home -> Listing.of(PERSONAL, "shell profiles").map(home::resolve))
        .plus(Listing.of(SHARED, "").flatMap(pattern -> host.glob(HostPath.ROOT, pattern)))
        .flatMap(file -> Assignment.inProfile(host, file))
        .filter(line -> line.name().equals(variable));
  }

  public boolean isPersonal(HostPath file) {
    return session
        .home()
        .ifKnown()
        .filter(home -> PERSONAL.stream().map(home::resolve).anyMatch(file::equals))
        .isPresent();
  }

  /**
   * The file that each new shell of theirs reads. Absent for a shell whose syntax we do not write.
   */
  public Fact<HostPath> main() {
    return session
        .shell()
        .flatMap(
            shell ->
                session
                    .home()
                    .select(
                        home ->
                            switch (shell) {
                              case "bash" -> Optional.of(home.resolve(".bashrc"));
                              case "zsh" ->
                                  Optional.of(
                                      session
                                          .path("ZDOTDIR")
                                          .ifKnown()
                                          .orElse(home)
                                          .resolve(".zshrc"));
                              case "fish" -> Optional.of(home.resolve(".config/fish/config.fish"));
                              case "sh", "dash", "ash", "ksh" ->
                                  Optional.of(home.resolve(".profile"));
                              default -> Optional.empty();
                            }));
  }

  public String exportLine(String variable, String value) {
    return (isFish() ? "set -gx " + variable + " " : "export " + variable + "=")
        + Shell.quote(value);
  }

  public String appendToPathLine(HostPath folder) {
    return (isFish() ? "set -gx PATH $PATH " : "export PATH=\"$PATH\":") + Shell.quote(folder);
  }

  public String unsetLine(String variable) {
    return (isFish() ? "set -e " : "unset ") + variable;
  }

  private boolean isFish() {
    return session.shell().ifKnown().filter("fish"::equals).isPresent();
  }
}

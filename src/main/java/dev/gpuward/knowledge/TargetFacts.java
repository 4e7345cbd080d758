package dev.gpuward.knowledge;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The table targets: what holds for a gfx target, or for a generation of them. */
public final class TargetFacts {
  /** The head of the table says what each property means. */
  public enum Property {
    FAMILY,
    GENERIC,
    STAND_IN,
    XNACK,
    WHEELS,
    NO_ROCM,
    NO_ROCM_ON_WINDOWS,
    NO_ROCM_ON_WSL,
    KERNEL_DRIVER_ONLY,
    BORROWS_MEMORY,
    NEEDS_VENDOR_RESET,
    MAY_NOT_RESET,
    LEASING_VALIDATED
  }

  private record Statement(TargetPatterns targets, Property property, String value) {}

  private final List<Statement> statements = new ArrayList<>();

  TargetFacts(DataTable table) {
    for (DataTable.Row row : table.rows("targets", "property", "value")) {
      var _ = row.text("targets");
      Property property = row.choice("property", Property.values());
      statements.add(
          new Statement(TargetPatterns.in(row, "targets"), property, value(row, property)));
    }
  }

  private static String value(DataTable.Row row, Property property) {
    if (property == Property.STAND_IN) {
      return row.parse("value", Gfx::parse, "a target such as gfx1100").toString();
    }
    if (property == Property.GENERIC) {
      return row.parse(
          "value",
          name -> name.matches("gfx[\\d-]+-generic") ? Optional.of(name) : Optional.empty(),
          "a generic target such as gfx11-generic");
    }
    if (property == Property.FAMILY) {
      return row.text("value");
    }
    if (row.optional("value").isPresent()) {
      throw row.invalid(DataTable.word(property) + " takes no value, so write - in its place");
    }
    return "";
  }

  public boolean has(Gfx gfx, Property property) {
    return !valuesFor(gfx, property).isEmpty();
  }

  public List<String> valuesFor(Gfx gfx, Property property) {
    return statementsOf(property)
        .filter(each -> each.targets().include(gfx))
        .map(Statement::value)
        .toList();
  }

  /** Every value that the property has for some target. */
  public List<String> values(Property property) {
    return statementsOf(property).map(Statement::value).distinct().toList();
  }

  /** The targets that have the property, for a sentence. */
  public String describe(Property property) {
    return statementsOf(property).map(each -> each.targets().toString()).collect(joining(", "));
  }

  /** The target of the same generation whose code usually runs on one that builds often lack. */
  public Optional<Gfx> standIn(Gfx gfx) {
    return valuesFor(gfx, Property.STAND_IN).stream()
        .map(Gfx::of)
        .filter(other -> !other.equals(gfx))
        .findFirst();
  }

  private Stream<Statement> statementsOf(Property property) {
    return statements.stream().filter(each -> each.property() == property);
  }
}

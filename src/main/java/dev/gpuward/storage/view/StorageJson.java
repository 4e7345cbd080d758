package dev.gpuward.storage.view;

import dev.gpuward.base.JsonObject;
import dev.gpuward.host.UnknownReason;
import dev.gpuward.storage.Requirement;
import dev.gpuward.storage.StorageReadiness;
import dev.gpuward.storage.Volume;
import java.util.Optional;

/** gpuward storage --json. */
public final class StorageJson {
  private StorageJson() {}

  public static JsonObject of(StorageReadiness readiness) {
    var checks = new JsonObject();
    var details = new JsonObject();
    for (Requirement check : readiness.checks()) {
      checks.put(check.key(), check.holds());
      details.put(
          check.key(),
          new JsonObject().put("evidence", check.evidence()).put("remedy", check.remedy()));
    }
    return JsonObject.report()
        .put("ready", readiness.isReady())
        .put("checks", checks)
        .put("check_details", details)
        .put("volumes", readiness.volumes().map(StorageJson::volume).seen())
        .put("volumes_incomplete", readiness.volumes().whyIncomplete().map(UnknownReason::reason))
        .put(
            "paths",
            readiness.places().stream()
                .map(
                    place ->
                        new JsonObject()
                            .put("path", place.path())
                            .put("mountpoint", place.volume().mount().point())
                            .put("fastpath", place.volume().fastpath()))
                .toList())
        .put("alternatives", readiness.elsewhere())
        .put(
            "hip_libraries",
            readiness.libraries().stream()
                .map(
                    library ->
                        new JsonObject()
                            .put("path", library.path())
                            .put("ais", library.hasAis().ifKnown()))
                .toList())
        .put("virtual_functions", readiness.virtualFunctions())
        .put("warnings", readiness.warnings());
  }

  private static JsonObject volume(Volume volume) {
    return new JsonObject()
        .put("mountpoint", volume.mount().point())
        .put("fstype", volume.mount().type())
        .put("data_mode", volume.dataMode())
        .put("device", volume.device())
        .put("backing", volume.backing())
        .put("o_direct", volume.directIo().ifKnown())
        .put("fastpath", volume.fastpath())
        .put("why", Optional.of(volume.allowance().why()).filter(why -> !why.isEmpty()));
  }
}

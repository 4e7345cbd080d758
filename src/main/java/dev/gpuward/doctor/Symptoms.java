package dev.gpuward.doctor;

import dev.gpuward.base.Text;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Well-known error messages. They reorder findings and explain themselves, and never add one. */
public final class Symptoms {
  /** {@code causes} are the ids of its usual causes. */
  public record Message(String text, String meaning, List<String> causes) {}

  private static final String ACCESS =
      "render-group relogin-needed service-user-group device-node-mode container-group selinux-devices";
  private static final String DRIVER =
      "amdgpu-not-loaded amdgpu-blacklisted secure-boot-unsigned dkms-not-built nomodeset";
  private static final String UNSEEN =
      "gpu-hidden gpu-init-failed container-devices torch-not-rocm override-invalid wsl-no-dxg wsl-rocdxg-missing wsl-wheel-runtime windows-driver "
          + DRIVER
          + " "
          + ACCESS;
  private static final String NO_CODE =
      "arch-not-built override-wrong igpu-selected service-env-missing";

  private Symptoms() {}

  /**
   * The messages that a symptom or a pasted log contains, in any case and however it was wrapped.
   */
  public static List<Message> in(String symptom) {
    if (symptom.isBlank()) {
      return List.of();
    }
    String text = String.join(" ", Text.words(symptom));
    return Stream.of(
            known(
                text,
                "hipErrorNoBinaryForGpu|no kernel image is available|invalid device function|TensileLibrary[\\w.]*|device kernel image is invalid",
                "the program has no code for the GPU that it chose",
                NO_CODE),
            known(
                text,
                "No HIP GPUs are available|hipErrorNoDevice|no ROCm-capable device|no compatible GPUs were discovered|is_available\\(\\)[a-z :=]{0,12}False",
                "the runtime started and found no GPU that it may use",
                UNSEEN + " ollama-no-backend"),
            known(
                text,
                "Torch not compiled with CUDA enabled|Found no NVIDIA driver",
                "this torch was built for the CPU or for NVIDIA, not for ROCm",
                "torch-not-rocm"),
            known(
                text,
                "Unable to open /dev/kfd|/dev/kfd[\\w :'-]{0,20}Permission denied",
                "the GPU's device file is missing or closed to this account",
                "container-devices " + ACCESS),
            known(
                text,
                "ROCk module is NOT loaded",
                "the amdgpu kernel driver is not running",
                DRIVER),
            known(
                text,
                "HSA_STATUS_ERROR_OUT_OF_RESOURCES",
                "the runtime could not start, which seldom has to do with resources",
                "override-invalid gpu-init-failed rocm-libs-mixed kernel-too-old " + ACCESS),
            known(
                text,
                "Memory access fault by GPU|page not present or supervisor privilege|HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION|illegal memory access",
                "GPU code touched memory that it does not own: a bug in the program, or code or firmware that does not fit the GPU",
                "override-wrong firmware-known-bad apu-runtime-kernel dkms-on-apu iommu-translated igpu-selected"),
            known(
                text,
                "GPU Hang|ring \\w+ timeout|GPU reset",
                "the GPU stopped answering and the driver had to reset it",
                "gpu-hang firmware-known-bad ras-errors override-wrong dkms-on-apu"),
            known(
                text,
                "HIP out of memory|hipErrorOutOfMemory|cudaMalloc failed: out of memory",
                "the GPU's memory is full; `gpuward gpus` shows who holds it",
                "apu-memory-limit kernel-too-old igpu-selected"),
            known(
                text,
                "Bus error|insufficient shared memory",
                "a worker process most likely ran out of room in /dev/shm",
                "shm-small"),
            known(
                text,
                "cannot enable executable stack",
                "glibc 2.41 and later refuse a library that asks for an executable stack",
                "exec-stack"),
            known(
                text,
                "GLIBCXX_[\\d.]+.? not found",
                "an older C++ library was loaded than the runtime was built with",
                "conda-libstdcxx"),
            known(
                text,
                "GLIBC_[\\d.]+.? not found",
                "the library was built for a newer distribution than this one",
                "wsl-distro-old"),
            known(
                text,
                "lib(amdhip64|hsa-runtime64|rocblas|hipblas)\\.so[.\\d]*: cannot open shared object",
                "the loader does not find that version of ROCm's libraries",
                "wheel-rocm-mismatch rocm-libs-not-found rocm-libs-mixed"),
            known(
                text,
                "torchvision::nms does not exist",
                "torchvision was built for another torch",
                "torch-companion-mismatch"),
            known(
                text,
                "'(cmath|limits|cstdlib)' file not found|Could not find standard C\\+\\+ header",
                "ROCm's compiler does not find the C++ headers",
                "cxx-headers-missing"),
            known(
                text,
                "(rocminfo|hipcc): (command )?not found",
                "ROCm's programs are not on PATH",
                "rocm-not-on-path rocm-missing"),
            known(
                text,
                "WinError 126|(vcruntime|msvcp)140\\w*\\.dll",
                "Windows could not load a DLL or one that it needs",
                "msvc-runtime windows-driver"))
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<Message> known(
      String symptom, String regex, String meaning, String causes) {
    Matcher match = Pattern.compile(regex, Pattern.CASE_INSENSITIVE).matcher(symptom);
    return match.find()
        ? Optional.of(new Message(match.group(), meaning, Text.words(causes)))
        : Optional.empty();
  }
}

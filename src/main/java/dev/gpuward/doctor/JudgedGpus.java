package dev.gpuward.doctor;

import dev.gpuward.base.Text;
import dev.gpuward.gpu.Gpu;
import dev.gpuward.gpu.Vendor;
import dev.gpuward.gpu.VendorGpus;
import dev.gpuward.host.Listing;
import dev.gpuward.machine.Machine;
import java.util.List;
import java.util.stream.Stream;

/** A machine's GPUs, divided into those that the catalog has rules for and the others. */
record JudgedGpus(Machine machine, List<Vendor> vendors) {
  static JudgedGpus of(Machine machine) {
    return new JudgedGpus(machine, Catalog.vendors());
  }

  List<VendorGpus> byVendor() {
    return vendors.stream().map(machine::gpusOf).toList();
  }

  /** The GPUs that are judged: those that the user named, or else all of those vendors'. */
  Listing<Gpu> all() {
    return byVendor().stream().map(VendorGpus::all).reduce(Listing::plus).orElseThrow();
  }

  /** The GPUs of the vendors that the catalog has no rules for. */
  Listing<Gpu> others() {
    return Listing.of(otherVendors(), all().source())
        .flatMap(vendor -> machine.gpusOf(vendor).all());
  }

  /** Whether the user named a GPU that no rule is about, so that no finding would concern it. */
  boolean namesUnjudgedGpu() {
    return machine.focus().gpu().isPresent() && all().seen().isEmpty();
  }

  List<Vendor> otherVendors() {
    return Stream.of(Vendor.values()).filter(vendor -> !vendors.contains(vendor)).toList();
  }

  /** The judged vendors, for a sentence. */
  String vendorNames() {
    return Text.or(vendors.stream().map(Vendor::name).toList());
  }
}

package dev.varve.testing.fs;

import dev.varve.io.Memory;
import dev.varve.io.ReadRequest;
import dev.varve.io.ReadRing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Makes its reads last to first, each an operation that can fail or be short. */
final class SimulatedRing extends Handle implements ReadRing {
  static final Path NAME = Path.of("/ring");

  SimulatedRing(Machine machine) {
    super(machine, NAME, new FileNode());
  }

  @Override
  public void readAll(List<ReadRequest> requests) throws IOException {
    if (requests.size() > DEPTH) {
      throw machine.misuse(requests.size() + " reads at once");
    }
    call(Operation.Kind.RING, 0, requests.size(), () -> null);
    for (ReadRequest request : requests.reversed()) {
      try {
        request.complete(
            request.file().read(request.position(), request.address(), request.length()));
      } catch (IOException e) {
        Memory.fill(request.address(), request.length(), (byte) -1);
      }
    }
  }
}

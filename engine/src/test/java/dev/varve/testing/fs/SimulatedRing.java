package dev.varve.testing.fs;

import dev.varve.io.Memory;
import dev.varve.io.ReadRequest;
import dev.varve.io.ReadRing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the reads of a round as late as it may and last to first, each an operation that can fail
 * or be short.
 */
final class SimulatedRing extends Handle implements ReadRing {
  static final Path NAME = Path.of("/ring");

  private final List<ReadRequest> round = new ArrayList<>();

  SimulatedRing(Machine machine) {
    super(machine, NAME, new FileNode());
  }

  @Override
  public void add(ReadRequest request) {
    requireOpen();
    if (round.size() == DEPTH) {
      throw machine.misuse("Too many reads in a round");
    }
    round.add(request);
  }

  @Override
  public void close() throws IOException {
    if (!round.isEmpty()) {
      throw machine.misuse("A round was never finished");
    }
    super.close();
  }

  @Override
  public void finish() throws IOException {
    List<ReadRequest> requests = List.copyOf(round);
    round.clear();
    if (!requests.isEmpty()) {
      call(Operation.Kind.RING, 0, requests.size(), () -> null);
    }
    requests.reversed().forEach(SimulatedRing::read);
  }

  static void read(ReadRequest request) {
    try {
      request.complete(
          request.file().read(request.position(), request.address(), request.length()));
    } catch (IOException e) {
      Memory.fill(request.address(), request.length(), (byte) -1);
    }
  }
}

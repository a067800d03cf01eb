package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Batch;
import dev.varve.Keyspace;
import dev.varve.Store;
import dev.varve.options.Durability;
import java.util.List;
import java.util.concurrent.CancellationException;

/** The step of a simulation in which the function of {@code transact} uses the store's handles. */
final class JoinedCalls {
  private final ModelledStore subject;
  private final Store store;
  private final Inputs inputs;

  private JoinedCalls(ModelledStore subject, Inputs inputs) {
    this.subject = subject;
    this.store = subject.store();
    this.inputs = inputs;
  }

  static String transact(ModelledStore subject, Inputs inputs) {
    JoinedCalls calls = new JoinedCalls(subject, inputs);
    List<Write> writes = inputs.batch();
    boolean asksForSync = inputs.chance(0.2);
    Durability durability =
        asksForSync ? Durability.POWER_LOSS : subject.engine().options.durability();
    Runnable call = () -> calls.store.transact(_ -> calls.run(writes, durability));
    return writes + " " + Upkeep.outcome(subject.commit(writes, durability, call));
  }

  private Contents run(List<Write> writes, Durability durability) {
    long sequence = subject.engine().views.current().sequence();
    Contents contents = subject.history.current();
    for (Write write : writes) {
      switch (inputs.below(3)) {
        case 0 -> send(write);
        case 1 -> store.write(batchOf(write));
        default -> store.transact(_ -> send(write));
      }
      contents = contents.after(List.of(write));
      if (inputs.chance(0.2)) {
        failNested();
      }
      Keyspace handle = store.keyspace(write.keyspace());
      Source joined = new Source("a handle", handle.name(), handle, contents, subject.now(), null);
      if (inputs.chance(0.3)) {
        Readers.scan(subject, joined, write.span());
        Readers.get(subject, joined, inputs);
      }
    }
    if (writes.stream().anyMatch(write -> !write.span().isEmpty())) {
      store.write(new Batch(), durability);
    }
    assertThatIllegalStateException().isThrownBy(store::sync);
    assertThat(subject.engine().views.current().sequence()).isEqualTo(sequence);
    return contents;
  }

  private void failNested() {
    List<Write> undone =
        inputs.batch().stream()
            .filter(write -> subject.history.keyspaces().contains(write.keyspace()))
            .toList();
    assertThatThrownBy(() ->
            store.transact(_ -> {
              undone.forEach(this::send);
              throw new CancellationException();
            }))
        .isInstanceOf(CancellationException.class);
    subject.note(!undone.isEmpty(), Event.NESTED_WRITES_UNDONE);
  }

  private Write send(Write write) {
    write.sendTo(store.keyspace(write.keyspace()));
    return write;
  }

  private Batch batchOf(Write write) {
    Batch batch = new Batch();
    write.addTo(batch, store.keyspace(write.keyspace()));
    return batch;
  }
}

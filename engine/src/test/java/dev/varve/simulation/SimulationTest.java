package dev.varve.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Seeds;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(QuietWarnings.class)
class SimulationTest {
  private static final int STEPS = 500;

  private final Set<Event> reached = EnumSet.noneOf(Event.class);

  @Test
  void theStoreAgreesWithItsModelThroughFaultsAndCrashes() {
    Seeds.forEach(40, 0.3, seed -> Simulation.run(Script.draw(seed, STEPS), reached));
    if (!Seeds.isReplay()) {
      assertThat(reached).as("the rare events reached").contains(Event.values());
    }
  }

  @Test
  void aSeedGivesTheSameTraceEveryTime() {
    Seeds.forEach(
        2,
        0.02,
        seed ->
            assertThat(Simulation.run(Script.draw(seed, STEPS), reached))
                .hasSizeGreaterThan(STEPS)
                .isEqualTo(Simulation.run(Script.draw(seed, STEPS), reached)));
  }

  @Test
  void aFailingScriptShrinksToTheStepsThatMatter() {
    Script script = Script.draw(1, STEPS);
    List<Script.Step> culprits = List.of(script.steps().get(17), script.steps().get(340));
    assertThat(script.shrink(shorter -> shorter.steps().containsAll(culprits)).steps())
        .isEqualTo(culprits);
  }
}

package dev.varve.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

class HelpTest {
  @Test
  void everyCommandHasExamplesThatParse() {
    Map<String, CommandLine> commands = Varve.commandLine(Varve.COMMANDS).getSubcommands();
    commands.forEach((name, command) -> {
      List<String> examples =
          Stream.of(command.getCommandSpec().usageMessage().footer())
              .filter(line -> line.contains("varve " + name))
              .toList();
      assertThat(examples).as(name).isNotEmpty();
      for (String example : examples) {
        String call = example.replaceFirst(".*?varve ", "").replaceFirst("( \\| | > |\\)$).*", "");
        String[] arguments =
            Pattern.compile("'([^']*)'|(\\S+)")
                .matcher(call)
                .results()
                .map(word -> word.group(1) != null ? word.group(1) : word.group())
                .toArray(String[]::new);
        if (!name.equals(DbBenchCommand.NAME)) {
          assertThat(Varve.commandLine(Varve.COMMANDS).parseArgs(arguments).hasSubcommand())
              .isTrue();
        }
      }
    });
  }
}

package dev.postern.document;

import static org.assertj.core.api.Assertions.assertThat;

import dev.postern.proto.Step;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class YamlTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "reload",
        "goto: /a?b=c#d",
        "fill: { label: 'a: \"b\"', value: \"\\u2028\\n\\\\ ${X}\" }",
        "fill: { label: 'null', value: '' }",
        "dialog: dismiss",
        "colorScheme: dark",
        "press: { key: Enter, label: x }",
        "select: { label: x, values: [a, 'true'] }",
        "expect: { text: x, visible: false, style: { color: red } }",
        "request: { path: /, json: { a: [1, null] }, headers: { X-A: b } }"
      })
  void aStepReadsBackAsItWas(String written) {
    Step step = Document.yaml("test", written).readInto(Step.newBuilder()).build();
    assertThat(Document.yaml("test", Yaml.line(step)).readInto(Step.newBuilder()).build())
        .isEqualTo(step);
    assertThat(Yaml.line(step)).doesNotContain("\n");
  }
}

package dev.postern.agent.browser.review;

import com.google.gson.JsonParser;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Message;
import com.microsoft.playwright.ElementHandle;
import com.microsoft.playwright.Frame;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaSnapshotMode;
import dev.postern.agent.browser.access.StepFailure;
import dev.postern.agent.browser.driver.Scripts;
import dev.postern.agent.browser.evidence.SplitSecrets;
import dev.postern.agent.browser.page.Elements;
import dev.postern.agent.browser.page.Tab;
import dev.postern.proto.Element;
import dev.postern.proto.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A snapshot's refs. Each is turned into a lasting name before it is used, so that the step that
 * ran can be written down.
 */
final class References {
  private static final Pattern NAMED =
      Pattern.compile("\\s*- '?(\\w+) (\"(?:\\\\.|[^\"\\\\])*+\").*");

  private String latest = "";

  String snapshot(Tab tab) throws StepFailure {
    latest =
        tab.ask(() ->
            tab.page().ariaSnapshot(new Page.AriaSnapshotOptions().setMode(AriaSnapshotMode.AI)));
    return SplitSecrets.on(tab).maskTree(latest);
  }

  Step resolve(Step step, Tab tab) throws StepFailure {
    return (Step) within(step, tab);
  }

  private Object within(Object value, Tab tab) throws StepFailure {
    if (value instanceof Element element && element.hasRef()) {
      return element.toBuilder()
          .clearRef()
          .mergeFrom(tab.ask(() -> name(element.getRef(), tab.page())))
          .build();
    }
    if (value instanceof List<?> items) {
      List<Object> resolved = new ArrayList<>();
      for (Object item : items) {
        resolved.add(within(item, tab));
      }
      return resolved;
    }
    if (value instanceof Message message) {
      Message.Builder resolved = message.toBuilder();
      for (Map.Entry<FieldDescriptor, Object> field : message.getAllFields().entrySet()) {
        resolved.setField(
            field.getKey(),
            field.getKey().isMapField() ? field.getValue() : within(field.getValue(), tab));
      }
      return resolved.build();
    }
    return value;
  }

  private Element name(String ref, Page page) throws StepFailure {
    Optional<String> line =
        latest.lines().filter(each -> each.contains("[ref=" + ref + "]")).findFirst();
    Locator target = page.locator("aria-ref=" + ref);
    if (line.isEmpty() || target.count() != 1) {
      throw StepFailure.unverified(
          "The page has no element " + ref + " now. Take a snapshot, and use a ref from that.");
    }
    Matcher named = NAMED.matcher(line.get());
    if (named.matches() && Elements.isRole(named.group(1))) {
      Element.Builder byRole =
          Element.newBuilder()
              .setRole(named.group(1))
              .setName(JsonParser.parseString(named.group(2)).getAsString());
      Locator matches = Elements.locate(page, byRole.build());
      // A ref that starts with f is in a frame, where a role is not looked for.
      if (ref.startsWith("e") && matches.count() == 1 && matches.and(target).count() == 1) {
        return byRole.setName(literal(byRole.getName())).build();
      }
    }
    ElementHandle element = target.elementHandle();
    Element.Builder byPlace = Element.newBuilder().setSelector(pathTo(element));
    for (Frame frame = element.ownerFrame();
        frame != null && frame.parentFrame() != null;
        frame = frame.parentFrame()) {
      byPlace.setFrame(
          pathTo(frame.frameElement())
              + (byPlace.getFrame().isEmpty() ? "" : " >> " + byPlace.getFrame()));
    }
    return byPlace.build();
  }

  private static String pathTo(ElementHandle element) {
    return literal(String.valueOf(element.evaluate(Scripts.read(References.class, "path.js"))));
  }

  /** The page wrote it, and must not be able to name a variable. */
  private static String literal(String text) {
    return text.replace("${", "$${");
  }
}

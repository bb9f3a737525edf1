package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@SpringBootApplication
@RestController
public class Counter {
  @GetMapping("/")
  String page(@RequestParam(defaultValue = "0") int count) {
    return "<!doctype html><html lang=en><title>Counter</title><form><button name=count value=%d>Count is %d</button></form>"
        .formatted(count + 1, count);
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Counter.class, arguments);
  }
}

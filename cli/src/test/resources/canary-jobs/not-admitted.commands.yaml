settings: { start: "env; cat *" }

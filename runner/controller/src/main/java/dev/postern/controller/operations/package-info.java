/** What operators do to a runner: diagnose, drain, freeze and monitor it. */
@NullMarked
package dev.postern.controller.operations;

import org.jspecify.annotations.NullMarked;

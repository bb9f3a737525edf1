/** Who is calling: API tokens, runners and their enrolment. */
@NullMarked
package dev.postern.gateway.access;

import org.jspecify.annotations.NullMarked;

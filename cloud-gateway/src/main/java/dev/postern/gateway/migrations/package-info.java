/** The migrations that SQL cannot express. Flyway finds them beside its scripts. */
@NullMarked
package dev.postern.gateway.migrations;

import org.jspecify.annotations.NullMarked;

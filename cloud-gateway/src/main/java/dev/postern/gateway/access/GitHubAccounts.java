package dev.postern.gateway.access;

import com.google.common.base.Ascii;
import dev.postern.document.InvalidInputException;
import dev.postern.support.Statuses;
import dev.postern.support.database.Database;
import java.util.List;
import java.util.Optional;

/**
 * Links GitHub organisations and users to tenants. Only the gateway's operator may link one, or a
 * tenant could claim another's code.
 */
public record GitHubAccounts(Database database, Tenants tenants) {
  public void link(String tenant, String account) {
    if (!account.matches("[A-Za-z0-9][\\w-]{0,99}")) {
      throw new InvalidInputException(
          "the account must be the name of a GitHub organisation or user, such as acme");
    }
    database.write(handle -> {
      handle.execute(
          "INSERT INTO github_accounts (account, tenant) VALUES (?, ?) ON CONFLICT DO NOTHING",
          Ascii.toLowerCase(account),
          tenants.get(tenant).getName());
      if (!tenantOf(account).equals(Optional.of(tenant))) {
        throw Statuses.alreadyExists("another tenant has this account; unlink it there first");
      }
    });
  }

  public void unlink(String tenant, String account) {
    if (!of(tenant).contains(Ascii.toLowerCase(account))) {
      throw Statuses.notFound("the tenant has no such account");
    }
    database.update(
        "DELETE FROM github_accounts WHERE account = ? AND tenant = ?",
        Ascii.toLowerCase(account),
        tenant);
  }

  public List<String> of(String tenant) {
    return database
        .select("SELECT account FROM github_accounts WHERE tenant = ? ORDER BY account", tenant)
        .list(String.class);
  }

  public Optional<String> tenantOf(String account) {
    return database
        .select("SELECT tenant FROM github_accounts WHERE account = ?", Ascii.toLowerCase(account))
        .find(String.class);
  }
}

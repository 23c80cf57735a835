import { Effect } from '../../diff/vendor';
import { describeObject } from '../../kube/object';
import { ObjectSet, SourcedPod } from '../../kube/object-set';
import { isCsv } from '../../kube/olm';
import { ROLE_KIND } from '../../kube/rbac';
import { groupBy } from '../../util/collections';
import { getOwn } from '../../util/json';
import { shellLine } from '../../util/shell';
import { ProjectedRole, projectedRoles } from './bound-roles';
import { COPY_LABEL, copyLabelValue, copyName, grantName, NO_FINALIZER_LABEL } from './names';
import {
  configMapKeyOf,
  installationsIn,
  longRunningReaders,
  otherMembers,
  restartObstacle,
  Scope,
  scopesIn,
} from './scopes';

/** The scopes that keep one ConfigMap, which lists all their members. */
type Owners = readonly Scope[];

/** The operators that a changed scope restarts, and the access that it leaves behind. */
export function upgradeEffects(before: ObjectSet, after: ObjectSet): Effect[] {
  const [old, next] = [before, after].map((objects) => groupBy(scopesIn(objects), configMapKeyOf));
  const nextByName = new Map(scopesIn(after).map((scope) => [describeObject(scope.at.object), scope]));
  return [...old].flatMap(([key, owners]) => [
    ...restarts(owners, next.get(key) ?? []),
    ...owners.flatMap((scope) => {
      const successor = nextByName.get(describeObject(scope.at.object));
      const isRenamed = successor !== undefined && !next.has(key);
      const change = { before, after, scope, isRenamed, heirs: isRenamed ? [successor] : (next.get(key) ?? []) };
      return [...lostMembers(change), ...staleCopies(change), ...leftovers(change)];
    }),
  ]);
}

interface ScopeChange {
  readonly before: ObjectSet;
  readonly after: ObjectSet;
  readonly scope: Scope;
  /** Whether the scope moves to another ConfigMap, and the old one is left with no keeper. */
  readonly isRenamed: boolean;
  /** The scopes that carry on its work. */
  readonly heirs: Owners;
}

function membersOf(owners: Owners): Set<string> {
  return new Set(owners.flatMap(({ members }) => members));
}

function restarts(old: Owners, next: Owners): Effect[] {
  const [from, to] = [membersOf(old), membersOf(next)];
  const [gained, lost] = [[...to].filter((member) => !from.has(member)), [...from].filter((member) => !to.has(member))];
  if (gained.length + lost.length === 0) return [];
  const moves = [gained.length > 0 && `gains ${gained.join(', ')}`, lost.length > 0 && `loses ${lost.join(', ')}`];
  return next.flatMap((scope) => {
    const message = `${describeObject(scope.at.object)} ${moves.filter(Boolean).join(' and ')}.`;
    return [
      ...longRunningReaders(scope).map((pod): Effect => {
        const obstacle = restartObstacle(scope, pod);
        if (!obstacle) return { kind: 'restart', subject: workloadName(pod), message };
        return {
          kind: 'note',
          subject: workloadName(pod),
          message: `${message} It keeps the old list until you restart it, since ${obstacle.reason}.`,
        };
      }),
      ...scope.subscriptions.map(({ object }): Effect => ({
        kind: 'restart',
        subject: describeObject(object),
        message: `${message} Its pods restart if they carry ${JSON.stringify(scope.restartLabels)}.`,
      })),
    ];
  });
}

function workloadName({ owner: { object }, name }: SourcedPod): string {
  return describeObject(
    isCsv(object) ? { ...object, kind: 'Deployment', metadata: { ...object.metadata, name } } : object,
  );
}

function lostMembers(change: ScopeChange): Effect[] {
  const { scope, heirs } = change;
  const kept = membersOf(heirs);
  return otherMembers(scope)
    .filter((member) => !kept.has(member) && scope.accounts.size > 0)
    .flatMap((member) => {
      const reason = whyNotCleaned(change, member);
      const message = `${member} is no longer a member, yet ${[...scope.accounts].sort().join(', ')} ${reason} Revoke that access after the apply.`;
      return reason ? [note(scope, message, revokeAll(scope, member))] : [];
    });
}

function whyNotCleaned({ before, after, scope, isRenamed, heirs }: ScopeChange, member: string): string | undefined {
  if (isRenamed) {
    return 'will keep access there, as the operator looks only in the new ConfigMap for members to clean up.';
  }
  if (heirs.length === 0 && getOwn(scope.at.object.metadata.labels, NO_FINALIZER_LABEL) === 'true') {
    return `will keep access there, as the label ${NO_FINALIZER_LABEL} turns off the clean-up.`;
  }
  const grant = grantName(scope.home);
  const [hadGrant, hasGrant] = [before, after].map((objects) => objects.find(ROLE_KIND, member, grant));
  return hadGrant && !hasGrant
    ? `will keep access there if the grant ${grant} is deleted before the operator's next pass.`
    : undefined;
}

/** In a namespace that stays a member, the operator never deletes a copy. */
function staleCopies({ before, after, scope, heirs }: ScopeChange): Effect[] {
  const nameOf = ({ name, account }: ProjectedRole): string => copyName(name, account, scope.home);
  const roles = projectedRoles(before, scope);
  const copies = new Set(heirs.flatMap((heir) => projectedRoles(after, heir)).map(nameOf));
  const stale = roles.filter((role) => !copies.has(nameOf(role)));
  const dropped = [...scope.accounts].filter((account) => !heirs.some(({ accounts }) => accounts.has(account)));
  if (stale.length + dropped.length === 0) return [];
  // The Roles of an operator from a Subscription are not known, so their copies cannot be named.
  const areAllKnown = dropped.every((account) => roles.some((role) => role.account === account));
  const holders = [...new Set([...dropped, ...stale.map(({ account }) => account)])].sort().join(', ');
  const kept = membersOf(heirs);
  return otherMembers(scope)
    .filter((member) => kept.has(member))
    .map((member) => {
      const message = `${holders} will keep access in ${member} that the scope no longer gives, as the operator revokes nothing in a member.`;
      if (!areAllKnown) {
        return note(
          scope,
          `${message} Delete all copies there after the apply; its next passes restore those still due.`,
          revokeAll(scope, member),
        );
      }
      const names = [...new Set(stale.map(nameOf))].sort();
      return note(
        scope,
        `${message} Revoke it after the apply.`,
        shellLine(['kubectl', 'delete', 'role,rolebinding', ...names, '-n', member, '--ignore-not-found']),
      );
    });
}

function leftovers({ before, after, scope, isRenamed, heirs }: ScopeChange): Effect[] {
  const { home, configmapName, at } = scope;
  const inHome = home ? ['-n', home] : [];
  if (isRenamed) {
    return [
      note(
        scope,
        `Its old ConfigMap ${configmapName} stays behind.`,
        shellLine(['kubectl', 'delete', 'configmap', configmapName, ...inHome]),
      ),
    ];
  }
  if (heirs.length > 0 || !installationsIn(before).has(home) || installationsIn(after).has(home)) return [];
  const message =
    'It goes together with its operator, without which its finalizer blocks the deletion. Delete it first.';
  return [
    note(scope, message, shellLine(['kubectl', 'delete', 'namespacescope', at.object.metadata.name ?? '', ...inHome])),
  ];
}

function revokeAll({ configmapName, home }: Scope, member: string): string {
  return shellLine([
    'kubectl',
    'delete',
    'role,rolebinding',
    '-n',
    member,
    '-l',
    `${COPY_LABEL}=${copyLabelValue(configmapName, home)}`,
  ]);
}

function note({ at }: Scope, message: string, command: string): Effect {
  return { kind: 'note', subject: describeObject(at.object), message, command };
}

import { InputError } from '../../util/errors';
import { compareText } from '../../util/json';
import { Candidate, nearestNames, PackageIndex, preferredBundles } from './package-index';
import { apisOf, Requirement, requirementsOf } from './requirements';

const MOST_STEPS = 100_000;

/** One requirement of a bundle, and the bundle chosen to meet it. */
export interface Choice {
  readonly dependent: Candidate;
  readonly requirement: Requirement;
  readonly provider: Candidate;
}

type Need = Omit<Choice, 'provider'>;

/**
 * Chooses what `root` needs as OLM would: what is present first, then default channels by package, then the other
 * channels, each from its head. One bundle is chosen of a package and one provider of an API. Unlike OLM, it never
 * gives up the root for an older release. What the `present` bundles need was settled when they were added.
 */
export function resolve(root: Candidate, present: readonly Candidate[], index?: PackageIndex): Choice[] {
  return new Resolver(present, index).resolve(root);
}

class Resolver {
  /** Why the most preferred choices failed. */
  private obstacle?: string;
  private unreadable?: string;
  private steps = 0;
  private readonly hopeless = new Set<string>();

  constructor(
    private readonly present: readonly Candidate[],
    private readonly index?: PackageIndex,
  ) {}

  public resolve(root: Candidate): Choice[] {
    const needs = this.needsOf(root);
    const missing = needs.filter((need) => this.isMissing(need, [root]));
    const choices = missing.length === 0 ? this.search([root], needs) : undefined;
    if (choices) return choices;
    const obstacle = missing.length > 0 ? this.describeMissing(missing) : this.obstacle;
    throw new InputError(`${obstacle}${this.unreadable ? ` A bundle was passed over: ${this.unreadable}` : ''}`);
  }

  private search(chosen: readonly Candidate[], [need, ...rest]: readonly Need[]): Choice[] | undefined {
    if (!need) return [];
    if (++this.steps > MOST_STEPS) throw new InputError(`${this.obstacle} The search for other releases was given up.`);
    const { requirement } = need;
    const already = chosen.find((candidate) => requirement.holdsFor(candidate));
    let clash: string | undefined;
    for (const provider of already ? [already] : this.providersOf(requirement)) {
      const ownClash = already ? undefined : clashOf(provider, chosen);
      clash ??= ownClash;
      const needs = ownClash ? undefined : already ? [] : this.unlessUnreadable(() => this.needsOf(provider));
      if (!needs) continue;
      const next = already ? chosen : [...chosen, provider];
      const missing = needs.filter((other) => this.isMissing(other, next));
      if (missing.length > 0) this.obstacle ??= this.describeMissing(missing);
      const choices = missing.length === 0 && this.search(next, [...rest, ...needs]);
      if (choices) return [{ ...need, provider }, ...choices];
    }
    this.obstacle ??= `${describe(need.dependent)} needs ${requirement.text}, but ${clash ?? 'none can be read'}.`;
    return undefined;
  }

  private needsOf(dependent: Candidate): Need[] {
    if (this.present.includes(dependent)) return [];
    return requirementsOf(dependent).map((requirement) => ({ dependent, requirement }));
  }

  private isMissing({ requirement }: Need, chosen: readonly Candidate[]): boolean {
    if (chosen.some((candidate) => requirement.holdsFor(candidate))) return false;
    if (!this.hopeless.has(requirement.text) && !this.providersOf(requirement).next().done) return false;
    this.hopeless.add(requirement.text);
    return true;
  }

  /** In order of preference. Packages are read only as far as the caller goes. */
  private *providersOf(requirement: Requirement): Generator<Candidate> {
    const holds = (candidate: Candidate): boolean => this.unlessUnreadable(() => requirement.holdsFor(candidate))!;
    for (const candidate of this.present) if (holds(candidate)) yield candidate;
    const { index } = this;
    if (!index) return;

    const { leads } = requirement;
    const named = leads?.flatMap(({ packageName }) => packageName ?? []) ?? [];
    const groups = leads?.flatMap(({ api }) => api?.group ?? []) ?? [];
    const names = [...new Set([...named, ...(leads && groups.length === 0 ? [] : index.names)])].sort(compareText);
    const seen = new Set<Candidate>();
    for (const ofDefault of [true, false]) {
      for (const name of names) {
        const isOpen = !leads || named.includes(name);
        const bundles = this.unlessUnreadable(() => {
          const possible = isOpen ? undefined : groups.flatMap((group) => index.bundlesNaming(name, group));
          const listing = possible?.length === 0 ? undefined : index.listing(name);
          return listing && preferredBundles(listing, ofDefault).filter((each) => possible?.includes(each) ?? true);
        });
        for (const bundle of bundles ?? []) {
          if (seen.has(bundle)) continue;
          seen.add(bundle);
          if (holds(bundle) && this.unlessUnreadable(() => !isWithdrawn(bundle))) yield bundle;
        }
      }
    }
  }

  private describeMissing(missing: readonly Need[]): string {
    const list = missing.map(({ requirement }) => requirement.text).join(' and ');
    const hints = missing.flatMap(({ requirement }) => {
      const name = requirement.leads?.length === 1 ? requirement.leads[0].packageName : undefined;
      const versions = name && this.unlessUnreadable(() => this.index?.listing(name)?.bundles.map((b) => b.version));
      return versions
        ? [
            ` No channel of ${name} offers such a version. ${nearestNames(requirement.leads![0].versionRange!, versions)}`,
          ]
        : [];
    });
    return `${describe(missing[0].dependent)} needs ${list}, which neither its source nor operators/ has.${hints.join('')}`;
  }

  /** One broken bundle among thousands must not stop the rest, and is named if nothing else fits. */
  private unlessUnreadable<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.unreadable ??= error.message;
      return undefined;
    }
  }
}

function clashOf(candidate: Candidate, chosen: readonly Candidate[]): string | undefined {
  const apis = apisOf(candidate);
  for (const other of chosen) {
    if (other.packageName === candidate.packageName) return `${describe(other)} is needed too`;
    const shared = apisOf(other).find((api) => apis.includes(api));
    if (shared) return `${describe(candidate)} and ${describe(other)} would both provide ${shared}`;
  }
  return undefined;
}

function isWithdrawn({ properties }: Candidate): boolean {
  return properties.some(({ type }) => type === 'olm.deprecated');
}

function describe({ packageName, version }: Candidate): string {
  return `${packageName} ${version}`;
}

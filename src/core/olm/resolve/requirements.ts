import { BundleContents } from '../../operator/model';
import { compareVersions, parseRange } from '../../operator/version-range';
import { InputError, show } from '../../util/errors';
import { isRecord, Json, recordsIn } from '../../util/json';
import { bundleDocument } from '../catalog/bundle';
import { Api, Candidate, Property } from './package-index';

/** Something that one bundle must satisfy. */
export interface Requirement {
  /** As a message names it: "the API cert-manager.io/v1/Issuer". */
  readonly text: string;
  /** Only bundles of these packages, or with these APIs, can satisfy it. Undefined when any bundle might. */
  readonly leads?: readonly Lead[];
  holdsFor(candidate: Candidate): boolean;
}

export interface Lead {
  readonly packageName?: string;
  readonly versionRange?: string;
  readonly api?: Api;
}

/** What a bundle provides and requires, from every place where it may say so. */
export function propertiesOf(bundle: BundleContents, packageName: string): Property[] {
  // With an image, the manifests are not copied into the properties.
  return bundleDocument(bundle, packageName, packageName).properties;
}

export function describeApi({ group, version, kind }: Api): string {
  return `${group}/${version}/${kind}`;
}

export function apisOf({ properties }: Candidate): string[] {
  return properties.filter(({ type, value }) => type === 'olm.gvk' && value).map(({ value }) => describeApi(value));
}

export function requirementsOf(candidate: Candidate): Requirement[] {
  const requirements = candidate.properties.flatMap(({ type, value }) => {
    try {
      if (type === 'olm.gvk.required') return requireApi(value);
      if (type === 'olm.package.required') return requirePackage(value);
      if (type === 'olm.label.required') return requireLabel(value?.label);
      return type === 'olm.constraint' ? requireConstraint(value) : [];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${candidate.packageName} ${candidate.version} declares ${error.message}.`);
    }
  });
  return [...new Map(requirements.map((requirement) => [requirement.text, requirement])).values()];
}

function requireApi(value: Json): Requirement {
  const api = { group: String(value?.group ?? ''), version: String(value?.version), kind: String(value?.kind) };
  const name = describeApi(api);
  return { text: `the API ${name}`, leads: [{ api }], holdsFor: (candidate) => apisOf(candidate).includes(name) };
}

function requirePackage(value: Json): Requirement {
  const { packageName, versionRange } = value ?? {};
  const isInRange = parseRange(versionRange);
  if (typeof packageName !== 'string' || !isInRange) {
    throw new InputError(`a dependency that OLM cannot read: ${show(value)}`);
  }
  return {
    text: `the package ${packageName} ${versionRange}`,
    leads: [{ packageName, versionRange }],
    holdsFor: (candidate) => candidate.packageName === packageName && isInRange(candidate.version.replace(/^v/, '')),
  };
}

function requireLabel(label: Json): Requirement {
  return {
    text: `a bundle with the label ${show(label)}`,
    holdsFor: ({ properties }) => properties.some(({ type, value }) => type === 'olm.label' && value?.label === label),
  };
}

/** The whole expression tests one bundle, as in OLM. */
function requireConstraint(constraint: Json): Requirement {
  if (constraint?.gvk) return requireApi(constraint.gvk);
  if (constraint?.package) return requirePackage(constraint.package);
  if (constraint?.cel) return requireRule(String(constraint.cel.rule));
  const form = ['all', 'any', 'not'].find((key) => isRecord(constraint?.[key]));
  if (!form) throw new InputError(`a constraint that OLM cannot read: ${show(constraint)}`);

  const parts = recordsIn(constraint[form].constraints).map(requireConstraint);
  const list = parts.map(({ text }) => text).join(', ');
  const anyHolds = (candidate: Candidate): boolean => parts.some((part) => part.holdsFor(candidate));
  if (form === 'not') return { text: `a bundle with none of (${list})`, holdsFor: (candidate) => !anyHolds(candidate) };
  if (form === 'any') {
    const leads = parts.every((part) => part.leads) ? parts.flatMap((part) => part.leads!) : undefined;
    return { text: `one of (${list})`, leads, holdsFor: anyHolds };
  }
  return {
    text: `one bundle with all of (${list})`,
    leads: parts.find((part) => part.leads)?.leads,
    holdsFor: (candidate) => parts.every((part) => part.holdsFor(candidate)),
  };
}

function requireRule(rule: string): Requirement {
  const { celEnv, celFunc, CelScalar, parse, plan } = require('@bufbuild/cel') as typeof import('@bufbuild/cel');
  const { DYN, INT } = CelScalar;
  const tolerant = (version: unknown): string =>
    String(version)
      .replace(/^v/, '')
      .replace(/^\d+\.\d+$/, '$&.0');
  const compare = celFunc('semver_compare', [DYN, DYN], INT, (left, right) =>
    BigInt(compareVersions(tolerant(left), tolerant(right))),
  );
  try {
    const program = plan(celEnv({ funcs: [compare] }), parse(rule).expr!);
    return {
      text: `a bundle that meets the rule ${show(rule)}`,
      holdsFor: ({ properties }) => program({ properties: JSON.parse(JSON.stringify(properties)) }) === true,
    };
  } catch {
    throw new InputError(`a constraint whose rule is not CEL: ${show(rule)}`);
  }
}

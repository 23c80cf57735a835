import { parseReference } from '../../image/reference';
import { KubeObject, Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { CSV_KIND, heldCsvOf, SUBSCRIPTION_KIND } from '../../kube/olm';
import { Workload } from '../../kube/types';
import { Json, recordsIn } from '../../util/json';
import { findRelease, PACKAGE, Release } from './releases';

export const OPERATOR_DEPLOYMENT = `${PACKAGE}-manager`;

/** The object that installs the operator: a CSV, its Deployment or a Subscription. */
export interface Installation {
  readonly by: Sourced;
  /** Absent when the object does not say which it is, or names one that is not known. */
  readonly release?: Release;
}

/** Undefined when the operator is not among the objects, though it may be on the cluster. */
export function findInstallation(objects: ObjectSet): Installation | undefined {
  const csv = objects.ofKind(CSV_KIND).find(({ object }) => isOperators(object));
  if (csv) return { by: csv, release: releaseOfCsv(csv.object.metadata.name) };

  const deployment = objects.ofKind('Deployment.apps').find(({ object }) => isOperatorDeployment(object));
  if (deployment) return { by: deployment, release: releaseOfDeployment(deployment.object) };

  const subscription = findSubscription(objects);
  // Only manual approval keeps a Subscription at the version that it starts from.
  return subscription && { by: subscription, release: releaseOfCsv(heldCsvOf(subscription.object)) };
}

export function findSubscription(objects: ObjectSet): Sourced | undefined {
  return objects.ofKind(SUBSCRIPTION_KIND).find(({ object }) => object.spec?.name === PACKAGE);
}

function isOperators({ metadata }: KubeObject): boolean {
  return String(metadata.name).startsWith(`${PACKAGE}.`);
}

function isOperatorDeployment({ metadata: { name } }: KubeObject): boolean {
  // The first releases kept kubebuilder's name.
  return name === OPERATOR_DEPLOYMENT || name === `${PACKAGE}-controller-manager`;
}

function releaseOfCsv(name: Json): Release | undefined {
  return findRelease(String(name).replace(`${PACKAGE}.v`, ''));
}

/** Only upstream's tags mean a release, and a mirror keeps the last part of the repository's name. */
function releaseOfDeployment({ spec }: Workload): Release | undefined {
  const images = recordsIn(spec?.template?.spec?.containers).map(({ image }) => parseReference(image));
  const tag = images.find((image) => image?.path.split('/').at(-1) === PACKAGE)?.tag;
  return findRelease(tag?.replace(/^v/, ''));
}

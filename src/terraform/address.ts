import { createHash } from 'node:crypto';
import { groupKindOf, identityOf, KubeObject } from '../manifest/object';

const PLAIN_PART = /^[a-z0-9-]*$/;
const HASH_LENGTH = 10;

/**
 * The name of an object's resource, such as `deployment-apps_ops_search`. It depends on the object's identity alone.
 * A change here would make Terraform destroy what earlier releases made.
 */
export function resourceName(object: KubeObject): string {
  const { namespace, name } = object.metadata;
  const groupKind = groupKindOf(object).toLowerCase();
  const parts = [groupKind, ...(namespace ? [namespace] : []), name!];
  const readable = parts.map((part) => part.replace(/[^a-z0-9-]/g, '-')).join('_');
  // "a.b" and "a-b" read the same, so a name that lost characters gains a hash.
  return PLAIN_PART.test(name!) ? readable : `${readable}__${shortHash(identityOf(object))}`;
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, HASH_LENGTH);
}

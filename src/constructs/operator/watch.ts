import { DNS_LABEL } from '../../core/kube/names';
import { resolveWatched } from '../../core/operator/install/target';
import { OWN_NAMESPACE, Watched } from '../../core/operator/model';
import { propError } from '../../core/util/errors';
import { register } from '../props/read';

/** The namespaces in which an operator acts, and is given access. */
export class Watch {
  /** Only the namespace that the operator runs in. */
  public static ownNamespace(): Watch {
    return new Watch([OWN_NAMESPACE]);
  }

  /** These namespaces. The operator's own is watched only if it is among them. */
  public static namespaces(...names: string[]): Watch {
    const where = 'Watch.namespaces';
    if (names.length === 0) throw propError(where, 'names', names, 'Name one or more, or use Watch.allNamespaces().');
    names.forEach((name, index) => {
      const fix = Array.isArray(name) ? 'Give each name as an argument of its own.' : DNS_LABEL.fix;
      if (!DNS_LABEL.accepts(name)) throw propError(where, `names[${index}]`, name, fix);
    });
    return new Watch(names);
  }

  /** Every namespace, now and later. */
  public static allNamespaces(): Watch {
    return new Watch(undefined);
  }

  private constructor(private readonly watched: Watched) {}

  /**
   * The namespaces, sorted, for an operator in `ownNamespace`. Undefined means all.
   *
   * @internal
   */
  public _resolve(ownNamespace: string): readonly string[] | undefined {
    return resolveWatched(this.watched, ownNamespace);
  }
}
register('Watch', Watch);

import type { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { KubeObject } from '../../core/kube/object';
import { Origin } from '../../core/util/origin';

/** A value kept on a construct under a registered symbol, so that two installed copies of the library share it. */
export class ConstructState<T> {
  private readonly key: symbol;

  constructor(
    name: string,
    private readonly create: () => T,
  ) {
    this.key = Symbol.for(`cdk8s-operator-kit.${name}`);
  }

  /** The construct's value, made on first use. */
  public of(construct: IConstruct): T {
    return ((construct as unknown as Record<symbol, T>)[this.key] ??= this.create());
  }

  public peek(construct: IConstruct): T | undefined {
    return (construct as unknown as Record<symbol, T | undefined>)[this.key];
  }
}

/** A way to do the work of one `toJson` that leaves shared values in the result, which no user's code may then see. */
export interface SharingRenderer {
  readonly standsFor: ApiObject['toJson'];
  render(): KubeObject;
}

/** Under no registered symbol, since the stages of another installed copy of the library may not expect frozen values. */
export const sharingRenderers = new WeakMap<ApiObject, SharingRenderer>();

/** On each `ApiObject` that our constructs made, with the file that it was read from, if any. */
export const ownObjects = new ConstructState('own-object', (): { origin?: Origin } => ({}));

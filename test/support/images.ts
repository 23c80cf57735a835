import { createHash } from 'node:crypto';
import { ApiObject, App, Chart } from 'cdk8s';
import { Checks } from '../../src/constructs/app/checks';
import { ImagePolicy, ImagePolicyProps } from '../../src/constructs/app/image-policy';
import { ManifestObject } from '../../src/constructs/app/manifest-object';
import { findImages } from '../../src/core/image/find';
import { deepCopy } from '../../src/core/util/json';

export const digestOf = (text: string | Buffer) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

export const lockText = (images: Record<string, string>) => JSON.stringify({ version: 1, images });

/** A Pod with a container for each image, named c0, c1 and so on. */
export function podWith(...images: string[]) {
  const containers = images.map((image, index) => ({ name: `c${index}`, image }));
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'pod' }, spec: { containers } };
}

export function widget(spec: any) {
  return { apiVersion: 'corp.example/v1', kind: 'Widget', metadata: { name: 'widget' }, spec };
}

export function configMap(data: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data };
}

export const imagesIn = (...documents: any[]) => documents.flatMap((d) => findImages(d).map(({ image }) => image));

/** An app in which only the policy can object. */
export function uncheckedApp() {
  const app = new App();
  Checks.of(app).waive('*', 'only images are under test');
  return app;
}

/** What a policy makes of plain objects. */
export function underPolicy(props: ImagePolicyProps, ...objects: any[]): any[] {
  const app = uncheckedApp();
  new ImagePolicy(app, 'images', props);
  const chart = new Chart(app, 'test');
  const made: ApiObject[] = objects.map((object, index) => new ManifestObject(chart, `o${index}`, deepCopy(object)));
  const errors = app.node.validate();
  if (errors.length > 0) throw new Error(errors.join('\n'));
  return made.map((object) => object.toJson());
}

/** What a policy makes of the images of containers. */
export function rewritten(props: ImagePolicyProps, ...images: string[]): string[] {
  return underPolicy(props, podWith(...images))[0].spec.containers.map(({ image }: any) => image);
}

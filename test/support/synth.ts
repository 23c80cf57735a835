import { App, Chart, ChartProps } from 'cdk8s';

export function newChart(props: ChartProps = {}) {
  return new Chart(new App(), 'test', props);
}

/** The one object of a kind, or of a kind and name. */
export function only(objects: any[], kind: string, name?: string) {
  const found = objects.filter(
    (object) => object.kind === kind && (name === undefined || object.metadata.name === name),
  );
  if (found.length !== 1) throw new Error(`Expected one ${kind} ${name ?? ''}, found ${found.length}.`);
  return found[0];
}

/** Call at the top of a test file. The list holds the warnings of the running test, which are then not printed. */
export function captureWarnings() {
  const warnings: string[] = [];
  let spy: jest.SpyInstance;
  beforeAll(() => {
    spy = jest.spyOn(console, 'warn').mockImplementation((message) => warnings.push(message));
  });
  beforeEach(() => void warnings.splice(0));
  afterAll(() => spy.mockRestore());
  return warnings;
}

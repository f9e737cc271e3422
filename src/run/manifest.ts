import * as z from 'zod';

const text = z.string();

/** A path is relative to the repository's root when git holds the file, and absolute when it is kept in place. */
export interface PlanPaths {
  plan: string;
  progress: string;
  prompt?: string;
  /** The user's edits to these files are committed for them. */
  autoCommitted: string[];
}

/** What is fixed for the life of a run, under the names that it is stored with. */
const storedSchema = z.object({
  id: text,
  createdAt: z.number(),
  workflowId: text,
  taskQueue: text,
  /** The plan's own name, and the branch that it asks for. */
  name: text,
  planBranch: text.optional(),
  /** How the plan was read when the run began. */
  reading: z
    .object({ version: z.literal([1, 2]), tag: text.optional(), doneStatuses: z.array(text).optional() })
    .default({ version: 1 }),
  /** The repository on this machine: the user's checkout, or a fleet worker's clone. */
  root: text,
  repositoryName: text,
  /** Where `start` was run, relative to the root. */
  folder: text,
  branch: text,
  /** The branch that the user was on before. */
  forkedFrom: text.optional(),
  base: text,
  papers: z.object({ plan: text, progress: text, prompt: text.optional(), belongings: z.array(text).default([]) }),
  fleet: z.boolean().default(false),
});

type StoredManifest = z.output<typeof storedSchema>;
export type Manifest = Omit<StoredManifest, 'papers'> & { planPaths: PlanPaths };

export const manifestSchema = storedSchema.transform(({ papers: { belongings, ...paths }, ...rest }): Manifest => ({
  ...rest,
  planPaths: { ...paths, autoCommitted: belongings },
}));

export const toStoredManifest = ({ planPaths: { autoCommitted, ...paths }, ...rest }: Manifest): StoredManifest => ({
  ...rest,
  papers: { ...paths, belongings: autoCommitted },
});

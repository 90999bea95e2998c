import type { FrontendRendererArgs, FrontendState } from "@streamlit/component-v2-lib";

/** What Streamlit calls a component with. `Kept` is what the component leaves on its parent between reruns. */
export type Mounting<Data, Kept = object> = FrontendRendererArgs<FrontendState, Data> & { parentElement: Partial<Kept> };

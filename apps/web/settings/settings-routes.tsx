import type { ComponentType } from "react";
import { Redirect, Route, Switch } from "wouter";
import { type Project, useProjects } from "../api/queries.ts";
import { ConnectPage } from "../connect/connect-page.tsx";
import { FinishGitHubPage } from "../connect/finish-github-page.tsx";
import { AutomationsPage } from "../project/automations-page.tsx";
import { EnvironmentPage } from "../project/environment-page.tsx";
import { GeneralPage } from "../project/general-page.tsx";
import { McpPage } from "../project/mcp-page.tsx";
import { NewProjectPage } from "../project/new-project-page.tsx";
import { PackagesPage } from "../project/packages-page.tsx";
import { SnapshotsPage } from "../project/snapshots-page.tsx";
import { VariablesPage } from "../project/variables-page.tsx";
import { type PROJECT_PAGES, projectPath, type SETTINGS_PAGES } from "../shell/places.ts";
import { NotFound } from "../ui/placeholders.tsx";
import { AccountPage } from "./account-page.tsx";
import { AuditPage } from "./audit-page.tsx";
import { DeliveriesPage } from "./deliveries-page.tsx";
import { InstructionsPage } from "./instructions-page.tsx";
import { MembersPage } from "./members-page.tsx";
import { PreferencesPage } from "./preferences-page.tsx";
import { ReactionsPage } from "./reactions-page.tsx";
import { UsagePage } from "./usage-page.tsx";

const settingsPages: Record<keyof typeof SETTINGS_PAGES, ComponentType> = {
  preferences: PreferencesPage,
  account: AccountPage,
  reactions: ReactionsPage,
  instructions: InstructionsPage,
  connect: ConnectPage,
  members: MembersPage,
  usage: UsagePage,
  deliveries: DeliveriesPage,
  audit: AuditPage,
};

const projectPages: Record<keyof typeof PROJECT_PAGES, ComponentType<{ project: Project }>> = {
  general: GeneralPage,
  environment: EnvironmentPage,
  variables: VariablesPage,
  snapshots: SnapshotsPage,
  packages: PackagesPage,
  automations: AutomationsPage,
  mcp: McpPage,
};

export default function SettingsRoutes({ path }: { path: string }) {
  const projects = useProjects();
  return (
    <Switch location={path}>
      <Route path="/settings/connect/github" component={FinishGitHubPage} />
      <Route path="/settings/new-project" component={NewProjectPage} />
      {Object.entries(settingsPages).map(([name, Page]) => (
        <Route key={name} path={`/settings/${name}`}>
          <Page />
        </Route>
      ))}
      <Route path="/projects/:key">{({ key }) => <Redirect to={projectPath(key)} replace />}</Route>
      {Object.entries(projectPages).map(([name, Page]) => (
        <Route<{ key: string }> key={name} path={projectPath(":key", name)}>
          {({ key }) => {
            const project = projects.find((open) => open.key === key.toUpperCase());
            return project ? <Page project={project} /> : <NotFound />;
          }}
        </Route>
      ))}
      <Route component={NotFound} />
    </Switch>
  );
}

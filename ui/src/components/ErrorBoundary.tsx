import { Component, type ReactNode } from "react";
import { focusScreen } from "@/lib/focus";
import { navigate, pageHref } from "@/lib/route";
import { t } from "@/lib/text";
import { Button } from "./Button";
import { CodeBlock } from "./CodeBlock";
import { Notice } from "./Notice";
import { Page } from "./Page";

type Props = { title: string; children: ReactNode };
type State = { failure?: string };

export class ErrorBoundary extends Component<Props, State> {
  override state: State = {};

  static getDerivedStateFromError(error: unknown): State {
    return { failure: String(error) };
  }

  retry = () => this.setState({ failure: undefined }, focusScreen);

  goToHistory = () => {
    navigate(pageHref("history"));
    this.retry();
  };

  override render() {
    const { failure } = this.state;
    if (failure === undefined) return this.props.children;
    return (
      <Page title={this.props.title}>
        <Notice tone="red" title={t("The window met an error of its own")}>
          <p>{t("Your runs go on, and requests still wait for your answer.")}</p>
        </Notice>
        <CodeBlock label={t("The error")} text={failure} />
        <div className="actions">
          <Button variant="primary" onClick={this.retry}>
            {t("Try again")}
          </Button>
          <Button onClick={this.goToHistory}>{t("Go to History")}</Button>
          <Button onClick={() => location.reload()}>{t("Reload the window")}</Button>
        </div>
      </Page>
    );
  }
}

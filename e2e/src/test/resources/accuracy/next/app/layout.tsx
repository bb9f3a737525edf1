// The generator's layout, without the fonts that it fetches from Google.
import "./globals.css";

export const metadata = { title: "Create Next App" };

export default function RootLayout({ children }: LayoutProps<"/">) {
  return <html lang="en"><body>{children}</body></html>;
}

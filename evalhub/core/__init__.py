"""What every app uses: base pages and viewsets, edits and deletions, locks and bulk queries."""

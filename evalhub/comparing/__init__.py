"""Any two versions side by side: how much, where and what changed."""

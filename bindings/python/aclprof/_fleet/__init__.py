"""The commands `sql` and `fleet`. Only `commands` can be imported without the extras."""

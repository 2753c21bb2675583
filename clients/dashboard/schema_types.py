#!/usr/bin/env python3
"""Prints TypeScript's types for the API's JSON, so that the type checker holds the dashboard to it.

Usage: schema_types.py DESCRIPTOR_SET
"""

import sys
from pathlib import Path

from google.protobuf.descriptor_pb2 import (DescriptorProto, EnumDescriptorProto,
                                            FieldDescriptorProto as Field, FileDescriptorSet)

PACKAGE = "scevtrack.v1"
# JSON has 64-bit integers as strings.
NUMBERS = {Field.TYPE_DOUBLE, Field.TYPE_FLOAT, Field.TYPE_INT32, Field.TYPE_UINT32,
           Field.TYPE_SINT32, Field.TYPE_FIXED32}


def local(name: str) -> str:
    """.scevtrack.v1.Cost.Part becomes CostPart."""
    return name.removeprefix(f".{PACKAGE}.").replace(".", "")


def type_of(field: Field) -> str:
    if field.type_name:
        return local(field.type_name)
    if field.type == Field.TYPE_BOOL:
        return "boolean"
    return "number" if field.type in NUMBERS else "string"


def print_enum(enum: EnumDescriptorProto, prefix: str) -> None:
    print(f"export type {prefix}{enum.name} = {' | '.join(repr(v.name) for v in enum.value)};")


def print_message(message: DescriptorProto, prefix: str) -> None:
    name = prefix + message.name
    maps = {name + entry.name: f"Record<string, {type_of(entry.field[1])}>"
            for entry in message.nested_type if entry.options.map_entry}
    print(f"export interface {name} {{")
    for field in message.field:
        if field.label == Field.LABEL_REPEATED:
            print(f"  {field.name}: {maps.get(type_of(field), type_of(field) + '[]')};")
        else:
            optional = field.type == Field.TYPE_MESSAGE or field.HasField("oneof_index")
            print(f"  {field.name}{'?' * optional}: {type_of(field)};")
    print("}")
    for enum in message.enum_type:
        print_enum(enum, name)
    for nested in message.nested_type:
        print_message(nested, name)


def main() -> None:
    files = [file for file in FileDescriptorSet.FromString(Path(sys.argv[1]).read_bytes()).file
             if file.package == PACKAGE]
    for file in files:
        for enum in file.enum_type:
            print_enum(enum, "")
        for message in file.message_type:
            print_message(message, "")
    print("export interface Methods {")
    for method in (m for file in files for service in file.service for m in service.method):
        if not method.client_streaming and not method.server_streaming:
            print(f"  {method.name}: {{ request: Partial<{local(method.input_type)}>; "
                  f"response: {local(method.output_type)} }};")
    print("}")


if __name__ == "__main__":
    main()

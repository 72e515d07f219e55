' The ribbon's buttons. Most start Python with a fixed command; Python then asks Excel for the rest.
Option Explicit

#If Mac Then
#Else
Private Declare PtrSafe Function MessageBoxW Lib "user32" (ByVal owner As LongPtr, ByVal prompt As LongPtr, ByVal title As LongPtr, ByVal style As Long) As Long
#End If

Public Sub Press(ByVal button As String)
    On Error GoTo failed
    Select Case button
        Case "stop"
            If Not nnJobs.AskToStop() Then Say "Nothing is training."
        Case "why"
            Explain
        Case "relink"
            Relink
        Case Else
            Launch button
    End Select
    Exit Sub
failed:
    Say "That did not work: " & Err.Description
End Sub

' Only a button's name reaches the command line, never a workbook's name or a user's text.
Private Sub Launch(ByVal button As String)
    Dim bridge As XlnnBridge

    If button Like "*[!a-z_]*" Then Exit Sub
    ' Python finds Excel through a workbook's window.
    If ActiveWorkbook Is Nothing Then Application.Workbooks.Add
    Set bridge = New XlnnBridge
    bridge.RunPython "from xlnn_workbook.buttons import press; press('" & button & "')"
End Sub

Private Sub Explain()
    Dim reason As String

    If TypeName(Selection) = "Range" Then reason = nnCalls.Why(ActiveCell, True)
    If reason = "" Then reason = "There is nothing to explain. Select a cell where an NN_ function shows an error."
    Say reason
End Sub

' A saved formula remembers where the add-in was, on the computer that saved it.
Private Sub Relink()
    Dim links As Variant, link As Variant, changed As Boolean

    If Not ActiveWorkbook Is Nothing Then links = ActiveWorkbook.LinkSources(xlExcelLinks)
    If IsArray(links) Then
        For Each link In links
            If LCase$("/" & link) Like "*[\/:]xlnn.xlam" And LCase$(link) <> LCase$(ThisWorkbook.FullName) Then
                ActiveWorkbook.ChangeLink link, ThisWorkbook.FullName, xlLinkTypeExcelLinks
                changed = True
            End If
        Next link
    End If
    Say IIf(changed, "The formulas now use xlnn on this computer.", "No formula here points to another copy of xlnn.")
End Sub

' The sheet, the active cell, the selection, the table around it and that table's name, the cells of the
' active cell's formula, and whether rows are filtered out. No sheet name can hold the "/" between them.
Public Function Selected() As String
    Dim region As Range, tableName As String

    Selected = ActiveSheet.Name
    If TypeName(Selection) <> "Range" Then Exit Function
    If Selection.Areas.Count > 1 Then Exit Function
    If Not ActiveCell.ListObject Is Nothing Then
        Set region = ActiveCell.ListObject.Range
        tableName = ActiveCell.ListObject.Name
    ElseIf ActiveSheet.ProtectContents Then ' where CurrentRegion fails
        Set region = ActiveSheet.UsedRange
    Else
        Set region = ActiveCell.CurrentRegion
    End If
    Selected = Join(Array(ActiveSheet.Name, ActiveCell.Address, nnCalls.Bounded(Selection).Address, region.Address, _
                          tableName, nnCalls.FormulaArea(ActiveCell).Address, _
                          IIf(ActiveSheet.FilterMode, "filtered", "")), "/")
End Function

' MsgBox shows only the characters of the Windows code page.
Private Sub Say(ByVal prompt As String)
#If Mac Then
    MsgBox prompt, vbInformation, "xlnn"
#Else
    Dim title As String

    title = "xlnn"
    MessageBoxW Application.Hwnd, StrPtr(prompt), StrPtr(title), vbInformation
#End If
End Sub
